package testservers

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // Registers the driver "pgx".
)

// Open returns a plain connection pool for a postgres:// or mysql:// URL made by this package.
func Open(databaseURL string) (*sql.DB, error) {
	address, err := url.Parse(databaseURL)
	if err != nil {
		return nil, errors.New("the database URL is malformed")
	}
	switch address.Scheme {
	case "postgres":
		return sql.Open("pgx", databaseURL)
	case "mysql":
		config := mysql.NewConfig()
		config.Net, config.Addr, config.DBName = "tcp", address.Host, strings.TrimPrefix(address.Path, "/")
		config.User = address.User.Username()
		config.Passwd, _ = address.User.Password()
		config.Logger = &mysql.NopLogger{}
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		return sql.OpenDB(connector), nil
	}
	return nil, fmt.Errorf("a database URL starts with postgres:// or mysql://, not %s://", address.Scheme)
}

// CreateDatabase creates an empty database on the server at a URL, and returns the new one's URL.
// It serves processes other than the one that holds the [Server].
func CreateDatabase(ctx context.Context, serverURL string) (string, error) {
	name := "test_" + strings.ToLower(rand.Text())
	if err := execute(ctx, serverURL, "CREATE DATABASE "+name); err != nil {
		return "", fmt.Errorf("create a database: %w", err)
	}
	address, err := url.Parse(serverURL)
	if err != nil {
		return "", err
	}
	address.Path = name
	return address.String(), nil
}

// probeSQL knows its server by the password, which no other shares.
func probeSQL(ctx context.Context, s *Server) error { return execute(ctx, s.URL(), "SELECT 1") }

func execute(ctx context.Context, databaseURL, statement string) error {
	pool, err := Open(databaseURL)
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, statement)
	return errors.Join(err, pool.Close())
}
