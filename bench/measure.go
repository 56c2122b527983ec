package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"
)

// sample is one turn of one contender.
type sample struct {
	// calls counts every call that was made, those of the warm-up too.
	calls    int64
	rate     float64
	p50, p99 time.Duration
	memory   int64
}

// sampleOf describes calls that took the given times within an elapsed time.
func sampleOf(latencies []time.Duration, elapsed time.Duration) sample {
	if len(latencies) == 0 {
		return sample{}
	}
	slices.Sort(latencies)
	count := len(latencies)
	return sample{calls: int64(count), rate: float64(count) / elapsed.Seconds(), p50: latencies[count/2], p99: latencies[count*99/100]}
}

// load keeps callers busy for the run's duration, each waiting for its answer before it calls again.
// call gets a number that no other call has. Any error fails the turn.
func (b *bench) load(ctx context.Context, callers int, call func(ctx context.Context, caller int, n int64) error) (sample, error) {
	var (
		numbers   atomic.Int64
		latencies = make([][]time.Duration, callers)
		from      = time.Now().Add(b.Duration / 3)
		until     = from.Add(b.Duration)
	)
	group, ctx := errgroup.WithContext(ctx)
	for caller := range callers {
		group.Go(func() error {
			for start := time.Now(); start.Before(until); {
				if err := call(ctx, caller, numbers.Add(1)); err != nil {
					return err
				}
				end := time.Now()
				if end.After(from) && end.Before(until) {
					latencies[caller] = append(latencies[caller], end.Sub(start))
				}
				start = end
			}
			return nil
		})
	}
	err := group.Wait()
	measured := sampleOf(slices.Concat(latencies...), b.Duration)
	measured.calls = numbers.Load()
	return measured, err
}

// contender is one way of doing a scenario's work. Its turn sets up, measures, checks the result and cleans up.
type contender struct {
	name string
	turn func(context.Context) (sample, error)
}

// compare gives the contenders their turns in rotation, so that a slow minute hits them all, and prints the median
// turn of each. It returns those in the contenders' order.
func (b *bench) compare(ctx context.Context, contenders ...contender) ([]sample, error) {
	turns := make([][]sample, len(contenders))
	for range b.Turns {
		for i, c := range contenders {
			measured, err := c.turn(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			turns[i] = append(turns[i], measured)
		}
	}
	medians := make([]sample, len(contenders))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "\tper second\t(range)\tp50\tp99\tpeak memory")
	for i, c := range contenders {
		slices.SortFunc(turns[i], func(a, b sample) int { return cmp.Compare(a.rate, b.rate) })
		median, memory := turns[i][len(turns[i])/2], "-"
		if medians[i] = median; median.memory > 0 {
			memory = fmt.Sprintf("%d MiB", median.memory>>20)
		}
		_, _ = fmt.Fprintf(table, "%s\t%.0f\t(%.0f-%.0f)\t%s\t%s\t%s\n", c.name, median.rate,
			turns[i][0].rate, turns[i][len(turns[i])-1].rate, milliseconds(median.p50), milliseconds(median.p99), memory)
	}
	return medians, table.Flush()
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

// ratio prints a figure as a multiple of its baseline.
func ratio[N ~int64 | ~float64](what string, figure, baseline N) {
	fmt.Printf("%6.2f×  %s\n", float64(figure)/float64(baseline), what)
}
