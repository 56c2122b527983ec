package store

import (
	"database/sql"
	"reflect"
)

// SQL returns connections that go behind the store's back.
func (s *Store) SQL() *sql.DB { return s.engine.patient() }

// RowTypes returns each type that commands can read and write, with the fields that are its columns.
func RowTypes() map[reflect.Type][][]int {
	types := map[reflect.Type][][]int{}
	for rowType, t := range tablesByType {
		for _, field := range reflect.VisibleFields(rowType) {
			if tablesByName[t.name] == t && field.Tag.Get("json") != "" {
				types[rowType] = append(types[rowType], field.Index)
			}
		}
	}
	return types
}
