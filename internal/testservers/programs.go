package testservers

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const mysqldVariable = "ENTREPOT_TEST_MYSQLD"

// ErrNotInstalled means that a server's program was not found.
var ErrNotInstalled = errors.New("not installed")

// candidates lists the programs of a name: on PATH, then in the given folders and in /usr/sbin,
// which Debian leaves off an ordinary user's PATH.
func candidates(name string, folders ...string) []string {
	var programs []string
	for _, folder := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), folders, []string{"/usr/sbin"}) {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(program) {
			programs = append(programs, program)
		}
	}
	return programs
}

func findProgram(name string, folders ...string) (string, error) {
	programs := candidates(name, folders...)
	if len(programs) == 0 {
		return "", fmt.Errorf("%w: no %s on PATH", ErrNotInstalled, name)
	}
	return programs[0], nil
}

func findRedis() (string, error) { return findProgram("redis-server") }

func findMariaDB() (string, error) { return findProgram("mariadbd") }

func findPostgres() (string, error) {
	versions, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // Only a bad pattern fails.
	slices.Reverse(versions)
	program, err := findProgram("postgres", versions...)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(program) // initdb lies beside the real file.
}

// findMySQL passes over MariaDB, which also installs itself as mysqld.
func findMySQL() (string, error) {
	if program := os.Getenv(mysqldVariable); program != "" {
		if err := verifyMySQL(program); err != nil {
			return "", fmt.Errorf("%s=%s: %w", mysqldVariable, program, err)
		}
		return program, nil
	}
	for _, program := range candidates("mysqld", "/usr/local/mysql/bin") {
		if verifyMySQL(program) == nil {
			return program, nil
		}
	}
	return "", fmt.Errorf("%w: no mysqld of MySQL's own on PATH; %s can name one", ErrNotInstalled, mysqldVariable)
}

func verifyMySQL(program string) error {
	version, err := exec.Command(program, "--no-defaults", "--version").Output()
	if err == nil && bytes.Contains(version, []byte("MariaDB")) {
		return errors.New("this is MariaDB, not MySQL")
	}
	return err
}
