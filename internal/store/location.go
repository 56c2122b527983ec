package store

import (
	"errors"
	"net/url"
	"strings"
)

// These errors do not quote the location, which may hold a password.
var (
	errLocation = errors.New("a database is a SQLite file's path, postgres://USER:PASSWORD@HOST/NAME or mysql://USER:PASSWORD@HOST/NAME")
	errURL      = errors.New("the database's URL is malformed: check its port, and percent-encode any @ / ? # % or space in its password")
)

var protocols = map[string]protocol{"postgres": postgres{}, "postgresql": postgres{}, "mysql": mysql{}, "mariadb": mysql{}}

// serverAddress returns the URL of a database on a server, or nil if the location is a file's path.
func serverAddress(location string) (*url.URL, error) {
	scheme, _, isURL := strings.Cut(location, "://")
	if !isURL {
		// Other programs' connection strings must not become the names of new files.
		for _, mark := range []string{"password=", "dbname=", "@tcp(", "@unix("} {
			if strings.Contains(strings.ToLower(location), mark) {
				return nil, errLocation
			}
		}
		if before, _, found := strings.Cut(location, ":"); location == "" || found && protocols[before] != nil {
			return nil, errLocation
		}
		return nil, nil
	}
	if protocols[strings.ToLower(scheme)] == nil {
		return nil, errLocation
	}
	address, err := url.Parse(location)
	// An @ after the host means that part of a password was taken for the host, which errors would name.
	if err != nil || address.Fragment != "" || strings.Contains(address.EscapedPath()+address.RawQuery, "@") {
		return nil, errURL
	}
	return address, nil
}
