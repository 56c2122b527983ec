// Package migrations holds the SQL that brings each kind of database to the current schema.
package migrations

import "embed"

// Files has one folder of goose migrations per database.
//
//go:embed */*.sql
var Files embed.FS
