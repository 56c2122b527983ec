package warehouse

import "encoding/binary"

// IncidentKind says what is wrong.
type IncidentKind string

// The kinds of incident.
const (
	Oversold           IncidentKind = "OVERSOLD"
	LedgerMismatch     IncidentKind = "LEDGER_MISMATCH"
	OrderMismatch      IncidentKind = "ORDER_MISMATCH"
	GateDrift          IncidentKind = "GATE_DRIFT"
	StaleWarehouse     IncidentKind = "STALE_WAREHOUSE"
	UnconfirmedArrival IncidentKind = "UNCONFIRMED_ARRIVAL"
	UnusualRate        IncidentKind = "UNUSUAL_RATE"
)

// IncidentKinds lists every kind.
var IncidentKinds = []IncidentKind{Oversold, LedgerMismatch, OrderMismatch, GateDrift, StaleWarehouse, UnconfirmedArrival, UnusualRate}

// Severity says how soon a person is needed.
type Severity string

// The severities of an incident.
const (
	Notice Severity = "NOTICE"
	P0     Severity = "P0"
)

// IncidentState is where an incident stands.
type IncidentState string

// The states of an incident.
const (
	IncidentOpen         IncidentState = "OPEN"
	IncidentAcknowledged IncidentState = "ACKNOWLEDGED"
	IncidentResolved     IncidentState = "RESOLVED"
)

// Fault is the cause of an incident. One with a reference is known by that alone, and otherwise by its place.
type Fault struct {
	Kind IncidentKind
	Place
	Reference ID
}

// OpenDocuments is the reference of a level that equals its movements, but not its open reservations and inbounds.
const OpenDocuments ID = "open documents"

// Key is the same for every sighting of one fault.
func (f Fault) Key() string {
	key := string(f.Kind) + " " + f.Reference.Key()
	if f.Reference == "" || f.Kind == LedgerMismatch && f.Reference == OpenDocuments {
		key += keySeparator + f.Place.Key()
	}
	return key
}

// freezes says whether the fault is that a level's figures cannot be trusted.
func (f Fault) freezes() bool { return f.Kind == LedgerMismatch && f.Reference == "" }

var (
	incidents = watchedTable("incidents")
	alarms    = &Table{Name: "alarms"}
)

// Incident is a fault from when it is first seen until it is gone.
type Incident struct {
	ID   ID           `json:"id"`
	Kind IncidentKind `json:"kind"`
	Place
	Reference ID            `json:"reference"`
	Severity  Severity      `json:"severity"`
	State     IncidentState `json:"state"`
	Summary   string        `json:"summary"`
	// Gap is by how many units the figures differ.
	Gap          int64           `json:"gap"`
	Context      IncidentContext `json:"context"`
	Note         string          `json:"note"`
	Acknowledger string          `json:"acknowledger"`
	CreateTime   Time            `json:"create_time"`
	UpdateTime   Time            `json:"update_time"`
	ResolveTime  Time            `json:"resolve_time"`
}

// Address implements Row.
func (i Incident) Address() Address { return Address{incidents, i.ID.Key()} }

// Fault returns the incident's cause.
func (i Incident) Fault() Fault { return Fault{i.Kind, i.Place, i.Reference} }

// IncidentContext is how things stood when an incident was raised.
type IncidentContext struct {
	Findings  []string       `json:"findings,omitempty"`
	Levels    []LevelFigures `json:"levels,omitempty"`
	Movements []Movement     `json:"movements,omitempty"`
	Orders    []OrderBrief   `json:"orders,omitempty"`
	Events    []ShopEvent    `json:"events,omitempty"`
}

// LevelFigures is a level without its settings.
type LevelFigures struct {
	Place
	Quantities
}

// OrderBrief is a reservation without its lines, of which it may have thousands.
type OrderBrief struct {
	ID    ID               `json:"id"`
	State ReservationState `json:"state"`
	Buyer ID               `json:"buyer"`
	Open  int64            `json:"open"`
}

// Alarm leads from a fault to its unresolved incident, if it has one.
type Alarm struct {
	Key      string `json:"id"`
	Incident ID     `json:"incident"`
	// ClearTime is when the fault was last found gone. What was seen before then is stale news.
	ClearTime Time `json:"clear_time"`
}

// Address implements Row.
func (a Alarm) Address() Address { return Address{alarms, a.Key} }

// Sighting is a fault as a check has found it.
type Sighting struct {
	Fault
	Severity Severity
	Summary  string
	Gap      int64
	Context  IncidentContext
	// Time is that of the ledger's head before the check looked.
	Time Time
}

// Changes says whether the sighting is news to the fault's incident.
func (s Sighting) Changes(incident Incident) bool {
	return s.Gap != incident.Gap || s.Severity == P0 && incident.Severity != P0 || s.SKU != "" && incident.SKU == ""
}

// NoteFaults raises or updates the incidents of the faults that were seen, and resolves those of the faults that are
// gone. A level that does not add up is frozen for as long as its incident lasts.
type NoteFaults struct {
	Nothing
	Seen []Sighting
	Gone []Fault
}

// Decide implements Command.
func (c NoteFaults) Decide(tx *Tx) error {
	for _, sighting := range c.Seen {
		tx.raise(sighting)
	}
	for _, fault := range c.Gone {
		if alarm, _ := get(tx, Alarm{Key: fault.Key()}); alarm.Incident != "" {
			tx.clearFault(fault)
		}
	}
	return nil
}

func (tx *Tx) raise(s Sighting) {
	alarm, _ := get(tx, Alarm{Key: s.Key()})
	if s.Time < alarm.ClearTime {
		return
	}
	incident, found := get(tx, Incident{ID: alarm.Incident})
	if found && !s.Changes(incident) {
		return
	}
	if !found {
		// Lists are paged by create_time, so no two incidents may share one.
		tx.now++
		alarm.Incident = ID(hashOf(binary.AppendVarint([]byte(alarm.Key), int64(alarm.ClearTime)))[:16])
		incident = Incident{ID: alarm.Incident, Severity: Notice, State: IncidentOpen, CreateTime: tx.now}
		tx.put(alarm)
		if s.freezes() {
			tx.setFrozen(s.Place, true)
		}
	}
	if !found || incident.SKU == "" && s.SKU != "" {
		incident.Kind, incident.Place, incident.Reference, incident.Context = s.Kind, s.Place, s.Reference, s.Context
	}
	if s.Severity == P0 && incident.Severity != P0 {
		incident.Severity, incident.State = P0, IncidentOpen
	}
	incident.Summary, incident.Gap, incident.UpdateTime = s.Summary, s.Gap, tx.now
	tx.put(incident)
}

func (tx *Tx) clearFault(fault Fault) {
	alarm, _ := get(tx, Alarm{Key: fault.Key()})
	if incident, found := get(tx, Incident{ID: alarm.Incident}); found {
		incident.State, incident.UpdateTime, incident.ResolveTime = IncidentResolved, tx.now, tx.now
		tx.put(incident)
	}
	tx.put(Alarm{Key: alarm.Key, ClearTime: tx.now})
	if fault.freezes() {
		tx.setFrozen(fault.Place, false)
	}
}

// GetIncident is the query for one incident.
type GetIncident struct{ ID ID }

// Answer implements Query.
func (q GetIncident) Answer(tx *Tx) (Incident, error) {
	if err := q.ID.Check("id"); err != nil {
		return Incident{}, err
	}
	incident, found := get(tx, Incident{ID: q.ID})
	if !found {
		return Incident{}, Refuse(NotFound, "there is no incident %q: take its id from the list of incidents", q.ID.Key())
	}
	return incident, nil
}

// Acknowledge records that a person has seen an incident. A resolved one takes the note and stays resolved.
type Acknowledge struct {
	GetIncident
	Note string
}

// Decide implements Command.
func (c Acknowledge) Decide(tx *Tx) error {
	if err := checkText("note", c.Note); err != nil {
		return err
	}
	incident, err := c.Answer(tx)
	if err != nil {
		return err
	}
	if incident.State == IncidentOpen {
		incident.State = IncidentAcknowledged
	}
	if c.Note != "" {
		incident.Note = c.Note
	}
	incident.Acknowledger, incident.UpdateTime = tx.envelope.Caller.Name, tx.now
	tx.put(incident)
	return nil
}
