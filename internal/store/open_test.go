package store_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/entrepot-inventory/entrepot/ent/migrate"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, location string) {
		_, err := store.OpenExisting(t.Context(), location)
		require.Error(t, err, "an empty database is no shop")
		if strings.Contains(location, "://") {
			require.EqualError(t, err, "the database holds no shop: check its name")
		}

		var nodes errgroup.Group
		for range 4 {
			nodes.Go(func() error {
				db, err := store.Open(t.Context(), location)
				if err != nil {
					return err
				}
				return db.Close()
			})
		}
		require.NoError(t, nodes.Wait())
		db := openStore(t, location)
		var runs int
		require.NoError(t, db.SQL().QueryRowContext(t.Context(), "SELECT COUNT(*) FROM goose_db_version WHERE version_id = 1").Scan(&runs))
		require.Equal(t, 1, runs)
		write(t, db)
	})
}

func TestAMigrationThatWasCutShortRunsAgain(t *testing.T) {
	t.Parallel()
	location := testservers.Database(t, testservers.MariaDB)
	db := openStore(t, location)
	execute(t, db, "DROP TABLE warehouses")
	execute(t, db, "DELETE FROM goose_db_version WHERE version_id > 0")
	_, err := openStore(t, location).Warehouses(t.Context(), "", store.Page{Size: 1})
	require.NoError(t, err)
}

func TestNoErrorShowsThePassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, kind := range []testservers.Kind{testservers.Postgres, testservers.MariaDB} {
		server, err := url.Parse(testservers.Shared(t, kind).URL())
		require.NoError(t, err)
		for _, pattern := range []string{
			"KIND://entrepot:hunter2@HOST/shop", "KIND://entrepot:hunter2@HOST/shop?sslmode=never&tls=never",
			"KIND://entrepot:hunter2@HOST/shop?tls=never", "KIND://entrepot@HOST/shop?password=hunter2&sslmode=never",
			"KIND://entrepot:hunter2@HOST:port/shop", "KIND://entrepot:hunter2%@HOST/shop", "KIND://entrepot:hunter2/x@HOST/shop",
			"KIND://HOST/hunter2@HOST/shop", "KIND://HOST?hunter2@HOST/shop", "KIND://HOST#hunter2@HOST/shop",
			"KINDs://entrepot:hunter2@HOST/shop", "KIND:/entrepot:hunter2@HOST/shop", " KIND://entrepot:hunter2@HOST/shop",
			"entrepot:hunter2@tcp(HOST)/shop", "host=HOST password=hunter2",
		} {
			location := strings.NewReplacer("KIND", server.Scheme, "HOST", server.Host).Replace(pattern)
			_, err := store.Open(t.Context(), location)
			require.Error(t, err, location)
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
	files, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Empty(t, files)
}

func TestPostgresLocalesAndEncodings(t *testing.T) {
	t.Parallel()
	location := testservers.Database(t, testservers.Postgres)
	db := openStore(t, location)
	create := func(suffix, options string) string {
		address, err := url.Parse(location)
		require.NoError(t, err)
		address.Path += suffix
		execute(t, db, "CREATE DATABASE "+address.Path[1:]+" TEMPLATE template0 "+options)
		return address.String()
	}
	_, err := store.Open(t.Context(), create("_latin", "ENCODING 'LATIN1'"))
	require.ErrorContains(t, err, "encoding is LATIN1")
	keysAreBytes(t, openStore(t, create("_english", "LOCALE_PROVIDER icu ICU_LOCALE 'en'")))
}

func TestSettingsThatCanLoseCommitsAreNamed(t *testing.T) {
	t.Parallel()
	requireRisks := func(t *testing.T, db *store.Store, starts ...string) {
		t.Helper()
		risks, err := db.Risks(t.Context())
		require.NoError(t, err)
		require.Len(t, risks, len(starts), risks)
		for i, start := range starts {
			require.Contains(t, risks[i], start)
		}
	}
	for _, kind := range []testservers.Kind{testservers.Postgres, testservers.MySQL, testservers.MariaDB} {
		t.Run("defaults of "+string(kind), func(t *testing.T) { requireRisks(t, openStore(t, testservers.Database(t, kind))) })
	}
	t.Run("mysql beside a statement with an emoji", func(t *testing.T) {
		db := openStore(t, testservers.Database(t, testservers.MySQL))
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { _, _ = db.SQL().ExecContext(ctx, "DO GET_LOCK(DATABASE(), 0), SLEEP(60), '😀'") }()
		require.Eventually(t, func() (running bool) {
			return db.SQL().QueryRowContext(ctx, "SELECT NOT IS_FREE_LOCK(DATABASE())").Scan(&running) == nil && running
		}, time.Minute, time.Millisecond)
		requireRisks(t, db)
	})
	t.Run("postgres", func(t *testing.T) {
		location, err := testservers.New(t, testservers.Postgres, "-c", "fsync=off", "-c", "synchronous_commit=off").NewDatabase(t.Context())
		require.NoError(t, err)
		db := openStore(t, location)
		requireRisks(t, db, "fsync is off", "synchronous_commit is off")
		execute(t, db, "SELECT pg_create_physical_replication_slot('standby')")
		requireRisks(t, db, "fsync is off", "synchronous_commit is off", "replication is asynchronous")
	})
	t.Run("mariadb", func(t *testing.T) {
		location, err := testservers.New(t, testservers.MariaDB, "--innodb-flush-log-at-trx-commit=2", "--log-bin", "--sync-binlog=0").NewDatabase(t.Context())
		require.NoError(t, err)
		requireRisks(t, openStore(t, location), "innodb_flush_log_at_trx_commit is 2", "sync_binlog is 0")
	})
}

// The conformance suite writes every column on every database. Only a missing index would go unnoticed there.
func TestTheMigrationsMakeEveryIndexOfTheSchema(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, location string) {
		count := "SELECT COUNT(*) FROM sqlite_master WHERE name = '%s'"
		if strings.HasPrefix(location, "postgres") {
			count = "SELECT COUNT(*) FROM pg_indexes WHERE indexname = '%s'"
		} else if strings.HasPrefix(location, "mysql") {
			count = "SELECT COUNT(*) FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = '%s'"
		}
		db := openStore(t, location)
		for _, table := range migrate.Tables {
			for _, index := range table.Indexes {
				var found int
				require.NoError(t, db.SQL().QueryRowContext(t.Context(), fmt.Sprintf(count, index.Name)).Scan(&found))
				require.Positive(t, found, index.Name)
			}
		}
	})
}

// The driver decides the order of the settings, and a page size that comes after the journal's is ignored.
func TestANewFileGetsItsSettings(t *testing.T) {
	t.Parallel()
	db := openStore(t, filepath.Join(t.TempDir(), "entrepot.db"))
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "page_size": "2048"} {
		var value string
		require.NoError(t, db.SQL().QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&value))
		require.Equal(t, want, value, pragma)
	}
}
