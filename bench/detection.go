package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Seeds 1 to 3 are for trying out changes to the detector. These are kept for the figures.
var detectionSeeds = []uint64{101, 102}

func init() {
	scenarios["detection"] = func(ctx context.Context, b *bench) error {
		windows := b.scaled(int(7 * 24 * time.Hour / simulatedWindow))
		var total detectionScore
		for _, seed := range detectionSeeds {
			week, err := simulateWeek(ctx, seed, windows)
			if err != nil {
				return fmt.Errorf("seed %d: %w", seed, err)
			}
			total.add(week)
		}
		fmt.Printf("synthetic traffic, seeds %v: %d windows each, %d orders, %d planted faults; %d of %d missed calls were made\n",
			detectionSeeds, windows, total.orders, total.faults, total.repaired, total.missed)
		return total.print()
	}
}

// alerting scores one way of calling a person.
type alerting struct {
	// An alert is true if a planted fault caused it.
	alerts, trueAlerts int
	// delays holds, for each fault that was alerted, how long that took.
	delays []time.Duration
}

type detectionScore struct {
	orders, faults, missed, repaired int
	rules, incidents, p0             alerting
}

func (s *detectionScore) add(week *simulatedWeek) {
	s.orders, s.faults, s.missed = s.orders+week.orders, s.faults+len(week.faults), s.missed+len(week.missed)
	for _, id := range week.missed {
		if week.ledger.Rows[warehouse.Reservation{ID: id}.Address()] != nil {
			s.repaired++
		}
	}
	for _, way := range []struct {
		*alerting
		time func(*simulatedIncident) warehouse.Time
	}{
		{&s.rules, func(i *simulatedIncident) warehouse.Time { return i.byRule }},
		{&s.incidents, func(i *simulatedIncident) warehouse.Time { return i.raised }},
		{&s.p0, func(i *simulatedIncident) warehouse.Time { return i.urgent }},
	} {
		first := map[*plantedFault]warehouse.Time{}
		for _, incident := range week.incidents {
			alerted := way.time(incident)
			if alerted == 0 {
				continue
			}
			if way.alerts++; incident.cause != nil {
				way.trueAlerts++
				if earlier, found := first[incident.cause]; !found || alerted < earlier {
					first[incident.cause] = alerted
				}
			}
		}
		for fault, alerted := range first {
			way.delays = append(way.delays, alerted.Sub(fault.start))
		}
	}
}

func (s *detectionScore) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "\talerts\tprecision\trecall\ttime to detect, p50\tp95")
	for _, row := range []struct {
		name string
		alerting
	}{{"the rules alone", s.rules}, {"with the detector, any incident", s.incidents}, {"with the detector, P0", s.p0}} {
		if slices.Sort(row.delays); len(row.delays) == 0 {
			return errors.New("no fault was detected: use a larger --scale")
		}
		found := len(row.delays)
		_, _ = fmt.Fprintf(table, "%s\t%d\t%.1f%%\t%.1f%%\t%.0f s\t%.0f s\n", row.name, row.alerts, 100*float64(row.trueAlerts)/float64(row.alerts),
			100*float64(found)/float64(s.faults), row.delays[found/2].Seconds(), row.delays[found*95/100].Seconds())
	}
	err := table.Flush()
	if wrong := s.p0.alerts - s.p0.trueAlerts; wrong*20 >= s.p0.alerts {
		err = errors.Join(err, fmt.Errorf("%d of %d P0s were false, which is not under 5%%", wrong, s.p0.alerts))
	}
	if unseen := s.faults - len(s.incidents.delays); unseen > 0 {
		err = errors.Join(err, fmt.Errorf("%d planted faults raised no incident", unseen))
	}
	return err
}
