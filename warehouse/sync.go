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
