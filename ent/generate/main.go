// Command generate writes the ent client. Given a database's name, it prints the SQL that creates the schema there
// instead, from which a new migration's statements can be taken. It writes no migration, since released ones never change.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql/schema"
	"entgo.io/ent/entc"
	"entgo.io/ent/entc/gen"
	"entgo.io/ent/schema/field"
)

type database struct {
	name, dialect, version string
	// adapt makes a column behave as it does in SQLite.
	adapt func(*schema.Column)
	// rewrites are pairs of old and new text.
	rewrites []string
}

var databases = []database{
	{name: "sqlite", dialect: dialect.SQLite, adapt: func(*schema.Column) {}},
	{name: "postgres", dialect: dialect.Postgres, version: "14", adapt: adaptToPostgres},
	{
		name: "mysql", dialect: dialect.MySQL, version: "8.0.19", adapt: adaptToMySQL,
		// MySQL cannot roll back a new table, so a migration that was cut short must be able to run again.
		rewrites: []string{"CREATE TABLE", "CREATE TABLE IF NOT EXISTS"},
	},
}

// adaptToPostgres sorts all but free text by its bytes, whatever the database's locale.
func adaptToPostgres(column *schema.Column) {
	if column.Type == field.TypeString && column.Size < math.MaxInt32 {
		column.Collation = "C"
	}
}

// adaptToMySQL keeps a document as it was written. MySQL's own JSON type would parse and reorder it.
func adaptToMySQL(column *schema.Column) {
	if column.Type == field.TypeJSON {
		column.SchemaType = map[string]string{dialect.MySQL: "longblob"}
	}
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(arguments []string) error {
	const folder = "./ent/schema"
	config := &gen.Config{Features: []gen.Feature{gen.FeatureModifier}}
	if len(arguments) == 0 {
		return entc.Generate(folder, config)
	}
	for _, d := range databases {
		if d.name == arguments[0] {
			graph, err := entc.LoadGraph(folder, config)
			if err != nil {
				return err
			}
			return d.printSchema(graph)
		}
	}
	return fmt.Errorf("%q is not sqlite, postgres or mysql", arguments[0])
}

func (d database) printSchema(graph *gen.Graph) error {
	tables, err := graph.Tables()
	if err != nil {
		return err
	}
	for _, table := range tables {
		table.Pos = "" // It would put this checkout's path in the file.
		for _, column := range table.Columns {
			d.adapt(column)
		}
	}
	statements, err := schema.DDL(context.Background(), schema.DDLArgs{Dialect: d.dialect, Version: d.version, Tables: tables})
	if err == nil {
		_, err = strings.NewReplacer(d.rewrites...).WriteString(os.Stdout, statements)
	}
	return err
}
