package station

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"
	_ "modernc.org/sqlite" // The queue is a SQLite file, which survives a power cut at any moment.

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// maxQueued is weeks of one scanner's work.
const maxQueued = 1_000_000

// Queue holds scans, oldest first, until the service has answered them.
// Two processes may share one: both may send a scan, and its request id makes it apply once.
type Queue struct {
	db    *sql.DB
	limit int
	// added wakes the sender.
	added chan struct{}
}

// OpenQueue opens a queue's file, which it creates if need be.
func OpenQueue(ctx context.Context, path string) (*Queue, error) {
	// SQLite would not say why it cannot create the file.
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	settings := url.Values{"_pragma": {"busy_timeout(5000)", "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(1)"}}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS scans (position INTEGER PRIMARY KEY AUTOINCREMENT, request BLOB NOT NULL)"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Queue{db, maxQueued, make(chan struct{}, 1)}, nil
}

// Close closes the file.
func (q *Queue) Close() error { return q.db.Close() }

// Len is the number of scans that wait.
func (q *Queue) Len(ctx context.Context) (length int, err error) {
	// Scans leave from the front alone, so the ends give the length without a walk.
	err = q.db.QueryRowContext(ctx, "SELECT coalesce((SELECT max(position) FROM scans) - (SELECT min(position) FROM scans) + 1, 0)").Scan(&length)
	return length, err
}

// add returns once the scan is on disk.
func (q *Queue) add(ctx context.Context, scan *pb.ScanRequest) error {
	length, err := q.Len(ctx)
	if err != nil {
		return err
	}
	if length >= q.limit {
		return fmt.Errorf("the queue holds %d scans, which is its limit: connect to the service first", length)
	}
	encoded, err := proto.Marshal(scan)
	if err != nil {
		return err
	}
	if _, err := q.db.ExecContext(ctx, "INSERT INTO scans (request) VALUES (?)", encoded); err != nil {
		return err
	}
	select {
	case q.added <- struct{}{}:
	default:
	}
	return nil
}

// first returns the oldest scan, or nil if there is none.
func (q *Queue) first(ctx context.Context) (position int64, scan *pb.ScanRequest, err error) {
	var encoded []byte
	err = q.db.QueryRowContext(ctx, "SELECT position, request FROM scans ORDER BY position LIMIT 1").Scan(&position, &encoded)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil, nil
	}
	if err != nil {
		return 0, nil, err
	}
	scan = &pb.ScanRequest{}
	return position, scan, proto.Unmarshal(encoded, scan)
}

func (q *Queue) remove(ctx context.Context, position int64) error {
	_, err := q.db.ExecContext(ctx, "DELETE FROM scans WHERE position = ?", position)
	return err
}
