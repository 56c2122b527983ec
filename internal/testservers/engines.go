package testservers

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Kind names a server program.
type Kind string

// The servers that the package can run.
const (
	Postgres Kind = "postgres"
	MySQL    Kind = "mysql"
	MariaDB  Kind = "mariadb"
	Redis    Kind = "redis"
)

const user = "entrepot"

// engine is what differs between the servers.
type engine struct {
	find      func() (string, error)
	prepare   func(context.Context, *Server) error
	arguments func(*Server) []string
	// probe succeeds once this very server answers, and not another that took its port.
	probe func(context.Context, *Server) error
	// quitSignal ends the server at once and leaves nothing outside its folder.
	quitSignal                       syscall.Signal
	scheme, systemDatabase, urlQuery string
}

var engines = map[Kind]engine{
	Postgres: {
		find: findPostgres, prepare: preparePostgres, arguments: postgresArguments, probe: probeSQL,
		quitSignal: syscall.SIGQUIT, // SIGKILL would leak its shared memory.
		scheme:     "postgres", systemDatabase: "postgres", urlQuery: "sslmode=disable",
	},
	MySQL: {
		find: findMySQL, prepare: prepareMySQL, probe: probeSQL,
		arguments:  func(s *Server) []string { return append(mysqlArguments(s), "--mysqlx=OFF") },
		quitSignal: syscall.SIGKILL, scheme: "mysql", systemDatabase: "mysql",
	},
	MariaDB: {
		find: findMariaDB, prepare: prepareMariaDB, arguments: mysqlArguments, probe: probeSQL,
		quitSignal: syscall.SIGKILL, scheme: "mysql", systemDatabase: "mysql",
	},
	Redis: {
		find: findRedis, arguments: redisArguments, probe: probeRedis,
		prepare:    func(context.Context, *Server) error { return nil },
		quitSignal: syscall.SIGKILL, scheme: "redis",
	},
}

func preparePostgres(ctx context.Context, s *Server) (err error) {
	if err := os.WriteFile(s.path("password"), []byte(s.password), 0o600); err != nil {
		return err
	}
	// PostgreSQL refuses to run as root.
	if s.account, err = handOverIfRoot(s.folder, s.path("password")); err != nil {
		return err
	}
	// --no-sync concerns only initdb's own files; the server syncs as usual.
	return s.initialise(ctx, filepath.Join(filepath.Dir(s.program), "initdb"),
		"--pgdata", s.path("data"), "--username", user, "--pwfile", s.path("password"),
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
}

func postgresArguments(s *Server) []string {
	return []string{
		"-D", s.path("data"), "-h", "127.0.0.1", "-p", strconv.Itoa(s.port),
		"-c", "unix_socket_directories=", "-c", "max_connections=500",
	}
}

func prepareMySQL(ctx context.Context, s *Server) error {
	if err := writeGrants(s); err != nil {
		return err
	}
	return s.initialise(ctx, s.program, append(mysqlBaseArguments(s), "--initialize-insecure")...)
}

func prepareMariaDB(ctx context.Context, s *Server) error {
	installer, err := findProgram("mariadb-install-db")
	if err != nil {
		return err
	}
	if err := writeGrants(s); err != nil {
		return err
	}
	return s.initialise(ctx, installer, append(mysqlBaseArguments(s), "--skip-test-db")...)
}

func writeGrants(s *Server) error {
	grants := fmt.Sprintf("CREATE USER IF NOT EXISTS %[1]s IDENTIFIED BY '%[2]s';\nGRANT ALL ON *.* TO %[1]s;\n",
		"'"+user+"'@'127.0.0.1'", s.password)
	return os.WriteFile(s.path("grants.sql"), []byte(grants), 0o600)
}

func mysqlBaseArguments(s *Server) []string {
	// Servers that share a temporary folder delete each other's files as they start.
	arguments := []string{"--no-defaults", "--datadir=" + s.path("data"), "--tmpdir=" + s.folder}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--user=root")
	}
	return arguments
}

func mysqlArguments(s *Server) []string {
	return append(mysqlBaseArguments(s),
		"--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.port),
		"--socket=socket", // Relative to the data folder, whose full path may be too long for a socket.
		"--skip-name-resolve", "--init-file="+s.path("grants.sql"),
		"--character-set-server=utf8mb4", "--max-connections=500")
}

func redisArguments(s *Server) []string {
	return []string{"--bind", "127.0.0.1", "--port", strconv.Itoa(s.port), "--dir", s.folder, "--save", "", "--appendonly", "yes"}
}

// probeRedis speaks the protocol itself, since go-redis logs each failed dial.
func probeRedis(ctx context.Context, s *Server) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", s.Address())
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	if _, err := io.WriteString(connection, "INFO\r\nQUIT\r\n"); err != nil {
		return err
	}
	info, err := io.ReadAll(connection)
	if err != nil {
		return err
	}
	for _, line := range []string{"process_id:" + strconv.Itoa(s.process.system.Pid), "loading:0"} {
		if !strings.Contains(string(info), "\n"+line+"\r") {
			return fmt.Errorf("INFO does not say %s", line)
		}
	}
	return nil
}
