package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"reflect"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// scanLoaded reads rows whose columns are t.selected. Batches wait for it, so it works out once where each column goes.
func scanLoaded[R warehouse.Row](t *table, scanner entsql.ColumnScanner) (rows []warehouse.Row, _ error) {
	var row, blank R
	into := make([]any, len(t.fields))
	for i, c := range t.fields {
		into[i] = c.target(reflect.ValueOf(&row).Elem().FieldByIndex(c.field))
	}
	for scanner.Next() {
		if err := scanner.Scan(into...); err != nil {
			return nil, err
		}
		rows, row = append(rows, row), blank
	}
	return rows, scanner.Err()
}

// target returns what a driver fills a field through. Pointers to plain types are those that drivers fill quickest.
func (c column) target(field reflect.Value) any {
	switch {
	case !c.nullable && c.kind == reflect.String:
		return field.Addr().Convert(reflect.TypeFor[*string]()).Interface()
	case !c.nullable && c.kind == reflect.Int64:
		return field.Addr().Convert(reflect.TypeFor[*int64]()).Interface()
	case !c.nullable:
		return field.Addr().Interface()
	}
	return optionalField{field}
}

// optionalField is a document or a sparse column. NULL leaves it zero.
type optionalField struct{ reflect.Value }

// Scan implements sql.Scanner.
func (f optionalField) Scan(stored any) (err error) {
	switch {
	case stored == nil:
	case f.Kind() == reflect.String:
		var text sql.NullString
		err = text.Scan(stored)
		f.SetString(text.String)
	case f.CanInt():
		var number sql.NullInt64
		err = number.Scan(stored)
		f.SetInt(number.Int64)
	default:
		document, ok := stored.([]byte)
		if !ok {
			document = fmt.Append(nil, stored)
		}
		err = json.Unmarshal(document, f.Addr().Interface())
	}
	return err
}
