// Package schema describes the tables. A ledger table has one column for each json tag of its row in package warehouse.
package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

func named(table string) []schema.Annotation {
	return []schema.Annotation{entsql.Annotation{Table: table}}
}

// MySQL's text ignores trailing spaces in keys, and its length counts characters, so keys are bytes there.
func bytewise(size string) map[string]string {
	return map[string]string{dialect.MySQL: "varbinary(" + size + ")", dialect.Postgres: "text"}
}

// key is a row's address: up to two folded names.
func key() ent.Field { return field.String("id").SchemaType(bytewise("2048")) }

// serial is an id that the ledger assigns itself.
func serial() ent.Field {
	return field.Int64("id").Annotations(entsql.Annotation{Incremental: new(false)})
}

// name is a name or id of up to 128 characters.
func name(column string) ent.Field { return field.String(column).SchemaType(bytewise("512")) }

// word is an enumeration, code, hash or amount.
func word(column string) ent.Field { return field.String(column).MaxLen(64) }

func text(column string) ent.Field { return field.Text(column) }

// number is a quantity, a time in microseconds or a duration in nanoseconds.
func number(column string) ent.Field { return field.Int64(column) }

func flag(column string) ent.Field { return field.Bool(column) }

// document is a list that is only ever read with its row. An empty one is NULL.
func document(column string) ent.Field {
	return field.JSON(column, json.RawMessage{}).Optional().SchemaType(map[string]string{dialect.Postgres: "json"})
}

// The zero value of a sparse column is stored as NULL, which keeps its row out of a sparseIndex.
func sparseNumber(column string) ent.Field { return field.Int64(column).Optional() }
func sparseName(column string) ent.Field {
	return field.String(column).SchemaType(bytewise("2048")).Optional()
}

func sparseIndex(columns ...string) ent.Index {
	return index.Fields(columns...).Annotations(entsql.IndexWhere(columns[0] + " IS NOT NULL"))
}
