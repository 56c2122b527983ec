package store

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
	entfield "entgo.io/ent/schema/field"

	"github.com/entrepot-inventory/entrepot/ent/migrate"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const idColumn = "id"

// table maps a row type onto the ent table that has a column for each of its json tags.
type table struct {
	name string
	id   column
	// columns leaves out the id, which is the key of a row's address.
	columns []column
	// guards are the columns that an update or delete must find as they were read.
	guards []column
	// busy are the columns that most updates keep to, and calm the others.
	busy, calm []column
	// fields are the columns that the row type has fields for, and selected their names.
	fields   []column
	selected []string
	// sqliteLoad selects the rows at a list of keys. If none lies between the least and the greatest, it looks no further.
	sqliteLoad string
	// flat stands in for a row type whose embedded structs embed others, which ent does not look into.
	flat reflect.Type
	scan func(entsql.ColumnScanner) ([]warehouse.Row, error)
}

type column struct {
	name     string
	field    []int
	kind     reflect.Kind
	stored   entfield.Type
	nullable bool
}

var (
	tablesByName = map[string]*table{}
	tablesByType = map[reflect.Type]*table{}

	movementTable = describe[warehouse.Movement]("movements")
	entryTable    = describe[entryRow]("log_entries")
	headTable     = describe[warehouse.Head]("head")
)

func init() {
	bind[warehouse.Shop]()
	bind[warehouse.Warehouse]()
	bind[warehouse.Channel]()
	bind[warehouse.SKU]()
	bind[warehouse.Alias]()
	bind[warehouse.Key]()
	// With its quantities guarded too, a level that was edited behind our back is read again, not silently overwritten.
	figures := []string{"version", "in_transit", "available", "reserved", "committed", "picking", "damaged"}
	bind[warehouse.Level](figures...).mostlyChanges(append(figures, "shelf_time", "report_time")...)
	bind[warehouse.Reservation]().mostlyChanges("state", "allocations", "paid", "expire_time", "due_time", "update_time")
	bind[warehouse.Inbound]("version")
	bind[warehouse.SupplierOrder]()
	bind[warehouse.Sale]("version")
	bind[warehouse.SaleBuyer]()
	bind[warehouse.Request]()
	bind[warehouse.Callback]()
}

// bind lets commands read and write rows of type R.
func bind[R warehouse.Row](guards ...string) *table {
	var blank R
	t := describe[R](blank.Address().Table.Name)
	for _, c := range t.columns {
		if slices.Contains(guards, c.name) {
			t.guards = append(t.guards, c)
		}
	}
	t.scan = func(scanner entsql.ColumnScanner) ([]warehouse.Row, error) { return scanLoaded[R](t, scanner) }
	t.sqliteLoad = fmt.Sprintf("SELECT %s FROM (SELECT 1 FROM %s WHERE id BETWEEN +? AND +? LIMIT 1) "+
		"CROSS JOIN json_each(?) AS wanted CROSS JOIN %[2]s AS stored ON stored.id = wanted.value",
		joinNames(t.fields, "stored.`%s`", ", "), t.name)
	tablesByName[t.name] = t
	return t
}

// mostlyChanges gives the table a second, narrow update. SQLite rewrites the index of every column that is set.
func (t *table) mostlyChanges(busy ...string) {
	for _, c := range t.columns {
		if slices.Contains(busy, c.name) {
			t.busy = append(t.busy, c)
		} else {
			t.calm = append(t.calm, c)
		}
	}
}

// describe panics if the row type and the schema disagree, which any test will show.
func describe[R any](name string) *table {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[R]()) {
		if tag := field.Tag.Get("json"); tag != "" {
			fields[tag] = field
		}
	}
	t := &table{name: name}
	for _, described := range migrate.Tables {
		if described.Name != name {
			continue
		}
		for _, c := range described.Columns {
			field, found := fields[c.Name]
			if found {
				t.fields = append(t.fields, column{c.Name, field.Index, field.Type.Kind(), c.Type, c.Nullable})
			}
			if c.Name == idColumn {
				t.id = column{name: idColumn, stored: c.Type}
				continue
			}
			if !found {
				panic(fmt.Sprintf("%v has no field for column %s.%s", reflect.TypeFor[R](), name, c.Name))
			}
			t.columns = append(t.columns, t.fields[len(t.fields)-1])
		}
	}
	if t.selected = names(t.fields); len(t.selected) != len(fields) {
		panic(fmt.Sprintf("%v has fields that table %s has no column for", reflect.TypeFor[R](), name))
	}
	if listed := slices.Collect(maps.Values(fields)); slices.ContainsFunc(listed, func(f reflect.StructField) bool { return len(f.Index) > 2 }) {
		t.flat = reflect.StructOf(listed)
	}
	tablesByType[reflect.TypeFor[R]()] = t
	return t
}

// scanRows returns the rows that one of ent's scans finds.
func scanRows[R any](t *table, scan func(into any) error) (rows []R, err error) {
	if t.flat == nil {
		err = scan(&rows)
		return rows, err
	}
	found := reflect.New(reflect.SliceOf(t.flat))
	err = scan(found.Interface())
	for _, flat := range found.Elem().Seq2() {
		var row R
		for field, value := range flat.Fields() {
			reflect.ValueOf(&row).Elem().FieldByName(field.Name).Set(value)
		}
		rows = append(rows, row)
	}
	return rows, err
}

// appendValues appends the row's value for each column, in the types that every driver takes.
func appendValues(values []any, columns []column, row reflect.Value) ([]any, error) {
	return appendRow(values, math.MaxInt, columns, row)
}

// appendRow is appendValues for one of many rows of some width.
func appendRow(values []any, width int, columns []column, row reflect.Value) ([]any, error) {
	for _, c := range columns {
		var above any
		if len(values) >= width {
			above = values[len(values)-width]
		}
		switch field := row.FieldByIndex(c.field); {
		case c.nullable && (field.IsZero() || c.kind == reflect.Slice && field.Len() == 0):
			values = append(values, nil)
		case c.kind == reflect.String:
			values = append(values, boxed(field.String(), above))
		case c.kind == reflect.Bool:
			values = append(values, field.Bool())
		case field.CanInt():
			values = append(values, boxed(field.Int(), above))
		default:
			document, err := json.Marshal(field.Interface())
			if err != nil {
				return nil, fmt.Errorf("column %s: %w", c.name, err)
			}
			values = append(values, document)
		}
	}
	return values, nil
}

// boxed spares an allocation where a value is that of the row above, as most are.
func boxed[V string | int64](value V, above any) any {
	if same, ok := above.(V); ok && same == value {
		return above
	}
	return value
}

func names(columns []column) []string {
	listed := make([]string, len(columns))
	for i, c := range columns {
		listed[i] = c.name
	}
	return listed
}
