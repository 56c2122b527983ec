package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/backup"
)

type databaseCommands struct {
	Backup  backupCommand  `cmd:"" group:"Database" help:"Save the shop to a file, even while it is being served."`
	Restore restoreCommand `cmd:"" group:"Database" help:"Fill an empty database from a backup."`
	Copy    copyCommand    `cmd:"" group:"Database" help:"Move a shop to an empty database of any kind."`
}

type backupCommand struct {
	DB   string `name:"db" default:"entrepot.db" help:"A SQLite file, postgres://… or mysql://…"`
	File string `arg:"" help:"The new file. It holds webhook secrets, so keep it private."`
}

func (c *backupCommand) Help() string {
	return "The backup is a SQLite file, whichever database it comes from.\n\nExample:\n\n  entrepot backup --db entrepot.db monday.db"
}

func (c *backupCommand) Run(ctx context.Context, t terminal) error {
	result, err := backup.Save(ctx, c.DB, c.File)
	if err != nil {
		return err
	}
	return reportCopy(t, "Saved", result)
}

type restoreCommand struct {
	DB   string `name:"db" default:"entrepot.db" help:"A new SQLite file, or an empty database at postgres://… or mysql://…"`
	File string `arg:"" help:"A file that \"entrepot backup\" wrote."`
}

func (c *restoreCommand) Help() string {
	return "A database that holds a shop is never overwritten.\n\nExample:\n\n  entrepot restore --db restored.db monday.db"
}

func (c *restoreCommand) Run(ctx context.Context, t terminal) error {
	result, err := backup.Restore(ctx, c.File, c.DB)
	if err != nil {
		return err
	}
	return reportCopy(t, "Restored", result)
}

type copyCommand struct {
	From string `required:"" placeholder:"DB" help:"The shop's database. Stop its nodes first."`
	To   string `required:"" placeholder:"DB" help:"A new SQLite file, or an empty database at postgres://… or mysql://…"`
}

func (c *copyCommand) Help() string {
	return "Keys and ids keep working, and the source stays as it is.\n\nExample:\n\n  entrepot copy --from entrepot.db --to postgres://entrepot@localhost/shop"
}

func (c *copyCommand) Run(ctx context.Context, t terminal) error {
	result, err := backup.Move(ctx, c.From, c.To)
	if err != nil {
		return err
	}
	return reportCopy(t, "Copied", result)
}

func reportCopy(t terminal, done string, result backup.Result) error {
	lines := []string{fmt.Sprintf("%s %d rows, with %d movements. Every row reads back the same.", done, result.Rows, result.Head.Sequence)}
	if len(result.Findings) == 0 {
		_, err := fmt.Fprintln(t.out, lines[0], "The ledger adds up.")
		return err
	}
	lines = append(lines, "The ledger does not add up, in the source as in the copy:")
	for _, finding := range result.Findings {
		lines = append(lines, "  "+printable(finding.Summary))
	}
	if _, err := fmt.Fprintln(t.out, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return errReported
}
