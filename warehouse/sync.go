package warehouse

import (
	"cmp"
	"time"
)

const (
	defaultSyncInterval = time.Hour
	maxSyncInterval     = 31 * 24 * time.Hour
	// The pause after a failure starts at this and doubles, up to the interval.
	firstSyncRetry = time.Minute
	maxURLBytes    = 4000
)

// FileSettings says how to read a warehouse's stock files. Whatever is empty is told from the file.
type FileSettings struct {
	Layout          string `json:"layout,omitempty"`
	Encoding        string `json:"encoding,omitempty"`
	Sheet           string `json:"sheet,omitempty"`
	DecimalMark     string `json:"decimal_mark,omitempty"`
	SKUColumn       string `json:"sku_column,omitempty"`
	QuantityColumn  string `json:"quantity_column,omitempty"`
	WarehouseColumn string `json:"warehouse_column,omitempty"`
	UnitCostColumn  string `json:"unit_cost_column,omitempty"`
	Basis           Basis  `json:"basis,omitempty"`
	TimeZone        string `json:"time_zone,omitempty"`
}

// Over fills in what is empty from the remembered settings, which may be nil. To name a layout is to say that the file
// is of another kind, so only the remembered time zone holds for it.
func (s FileSettings) Over(remembered *FileSettings) FileSettings {
	r := cmp.Or(remembered, &FileSettings{})
	if s.Layout != "" {
		r = &FileSettings{TimeZone: r.TimeZone}
	}
	return FileSettings{
		cmp.Or(s.Layout, r.Layout), cmp.Or(s.Encoding, r.Encoding), cmp.Or(s.Sheet, r.Sheet), cmp.Or(s.DecimalMark, r.DecimalMark),
		cmp.Or(s.SKUColumn, r.SKUColumn), cmp.Or(s.QuantityColumn, r.QuantityColumn),
		cmp.Or(s.WarehouseColumn, r.WarehouseColumn), cmp.Or(s.UnitCostColumn, r.UnitCostColumn),
		cmp.Or(s.Basis, r.Basis), cmp.Or(s.TimeZone, r.TimeZone),
	}
}

// Check refuses settings that cannot be stored. Whether they name a real layout or encoding is for a reader to say.
func (s FileSettings) Check() error {
	return cmp.Or(
		checkText("layout", s.Layout), checkText("encoding", s.Encoding), checkText("sheet", s.Sheet),
		checkText("decimal_mark", s.DecimalMark), checkText("sku_column", s.SKUColumn), checkText("quantity_column", s.QuantityColumn),
		checkText("warehouse_column", s.WarehouseColumn), checkText("unit_cost_column", s.UnitCostColumn),
		checkOneOf("basis", cmp.Or(s.Basis, OnHand), OnHand, NetOfPicking), checkText("time_zone", s.TimeZone),
	)
}

func (w *Warehouse) setFileSettings(given *FileSettings) error {
	if given == nil {
		return nil
	}
	if w.FileSettings = given; *given == (FileSettings{}) {
		w.FileSettings = nil
	}
	return given.Check()
}

// RememberFileSettings replaces a warehouse's file settings, and leaves its others alone.
type RememberFileSettings struct {
	Nothing
	Warehouse Name
	Settings  FileSettings
}

// Decide implements Command.
func (c RememberFileSettings) Decide(tx *Tx) error {
	home, err := tx.workplace(c.Warehouse)
	if err := cmp.Or(err, home.setFileSettings(&c.Settings)); err != nil {
		return err
	}
	tx.put(home)
	return nil
}

// SyncSource is where a warehouse's stock file is fetched from, and how often.
type SyncSource struct {
	URL        string        `json:"url,omitempty"`
	Folder     string        `json:"folder,omitempty"`
	Interval   time.Duration `json:"interval"`
	Complete   bool          `json:"complete,omitempty"`
	CreateSKUs bool          `json:"create_skus,omitempty"`
}

// SyncedFile identifies a file that was fetched.
type SyncedFile struct {
	Time Time `json:"time,omitempty"`
	Hash Hash `json:"hash,omitempty"`
}

// Sync is a source, and how the fetching from it goes.
type Sync struct {
	SyncSource
	AttemptTime Time       `json:"attempt_time,omitempty"`
	DueTime     Time       `json:"due_time"`
	Fetched     SyncedFile `json:"fetched"`
	Applied     SyncedFile `json:"applied"`
	Failure     string     `json:"failure,omitempty"`
	Failures    int64      `json:"failures,omitempty"`
}

// IsNew says whether a fetched file is news. The same bytes never are, whatever their time: an export that has got
// stuck and is copied again each hour would otherwise bring back every unit sold since.
func (s Sync) IsNew(file SyncedFile) bool { return file.Hash != s.Applied.Hash }

func (w *Warehouse) setSync(given *SyncSource, now Time) error {
	if given == nil {
		return nil
	}
	source, least := *given, time.Second
	if source == (SyncSource{}) {
		w.Sync = nil
		return nil
	}
	if source.Interval = cmp.Or(source.Interval, defaultSyncInterval); source.URL != "" {
		least = time.Minute
	}
	switch {
	case (source.URL == "") == (source.Folder == ""):
		return Refuse(Invalid, "sync needs either url or folder: give one of them, or an empty sync to stop fetching")
	case len(source.URL) > maxURLBytes:
		return Refuse(Invalid, "sync.url has %d bytes: use at most %d", len(source.URL), maxURLBytes)
	case source.Interval < least || source.Interval > maxSyncInterval:
		return Refuse(Invalid, "sync.interval is %gs: use a duration between %.0fs and %.0fs", source.Interval.Seconds(), least.Seconds(), maxSyncInterval.Seconds())
	}
	// What was applied is kept, so that a new password in the URL does not make the old file news.
	sync := *cmp.Or(w.Sync, &Sync{})
	sync.SyncSource, sync.DueTime = source, now
	w.Sync = &sync
	return checkText("sync.folder", source.Folder)
}

// NoteFetched records a new file before it is applied, so that it is no younger if it has to be fetched again.
type NoteFetched struct {
	Warehouse Name
	File      SyncedFile
}

// Decide implements Command.
func (c NoteFetched) Decide(tx *Tx) error {
	home, _ := get(tx, Warehouse{ID: c.Warehouse})
	if home.Sync == nil {
		return Refuse(WrongState, "warehouse %q no longer has a sync", c.Warehouse)
	}
	if sync := *home.Sync; sync.Fetched.Hash != c.File.Hash || sync.Fetched.Time > c.File.Time {
		sync.Fetched = c.File
		home.Sync = &sync
		tx.put(home)
	}
	return nil
}

// Answer returns the file with the earliest time that it has had.
func (c NoteFetched) Answer(tx *Tx) (SyncedFile, error) {
	home, _ := get(tx, Warehouse{ID: c.Warehouse})
	return home.Sync.Fetched, nil
}

// NoteSync records a try to fetch a warehouse's file, and sets the time of the next.
type NoteSync struct {
	Nothing
	Warehouse Name
	// Due is the DueTime that the try was made for.
	Due Time
	// Applied is zero if there was no new file.
	Applied SyncedFile
	Failure string
}

// Decide implements Command.
func (c NoteSync) Decide(tx *Tx) error {
	home, _ := get(tx, Warehouse{ID: c.Warehouse})
	if home.Sync == nil {
		return nil
	}
	sync, pause := *home.Sync, home.Sync.Interval
	sync.AttemptTime, sync.Applied, sync.Failure = tx.now, cmp.Or(c.Applied, sync.Applied), c.Failure
	if c.Failure == "" {
		sync.Failures = 0
	} else {
		const doublingsPastAnyInterval = 16
		pause = min(pause, firstSyncRetry<<min(sync.Failures, doublingsPastAnyInterval))
		sync.Failures++
	}
	// A source that was set anew during the try stays due.
	if sync.DueTime == c.Due {
		sync.DueTime = tx.now.Add(pause)
	}
	home.Sync = &sync
	tx.put(home)
	return nil
}
