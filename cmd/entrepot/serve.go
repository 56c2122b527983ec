package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/demo"
	"github.com/entrepot-inventory/entrepot/server"
)

type serveCommand struct {
	server.Config `embed:""`
	Demo          bool       `help:"Fill an empty database with a small cross-border shop."`
	LogFormat     string     `enum:"text,json" default:"text" help:"The form of the log on standard error: text or json."`
	LogLevel      slog.Level `default:"info" help:"The least that is logged: debug, info, warn or error."`
}

func (c *serveCommand) Help() string { return "Example:\n\n  entrepot serve --demo" }

func (c *serveCommand) Run(ctx context.Context, t terminal) (err error) {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.Log = slog.New(slog.NewTextHandler(t.err, options)); c.LogFormat == "json" {
		c.Log = slog.New(slog.NewJSONHandler(t.err, options))
	}
	node, err := server.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()

	example := "/v1/stock"
	if c.Demo {
		if example, err = demo.Load(ctx, node.Conn(), node.AdminKey()); err != nil {
			// The admin key is shown once, so a failed demo must not keep the greeting back.
			c.Log.Error("the demo shop was not loaded", "error", err)
		}
	}
	if _, err := fmt.Fprint(t.out, c.greeting(node, example)); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-node.Failed():
		return err
	}
}

func (c *serveCommand) greeting(node *server.Server, example string) string {
	currency, timeZone := node.Books()
	console := node.URL()
	if c.Demo || node.FirstStart() {
		console = node.SignInLink() + "  (signs you in once, within an hour)"
	}
	lines := []string{
		"Entrepot is ready.",
		"",
		"  Console    " + console,
		"  REST       " + node.URL() + "  (try it at " + node.URL() + "/docs)",
		"  gRPC       " + node.GRPCAddr(),
		"  Books      " + currency + ", " + timeZone,
	}
	// A key that was given stays out of the output, which may be logged.
	key := "$ENTREPOT_ADMIN_KEY"
	if c.AdminKey == "" && node.AdminKey() != "" {
		key = node.AdminKey()
		lines = append(lines, "  Admin key  "+key+"  (shown only now: keep it)")
	} else if c.AdminKey == "" {
		lines = append(lines, "  Admin key  as shown at the first start; `entrepot reset-admin-key` makes a new one")
	} else if node.AdminKey() == "" {
		lines = append(lines, "  Admin key  the one given was revoked or replaced, and does not work")
	}
	return strings.Join(append(lines, "", `  curl -H "Authorization: Bearer `+key+`" `+node.URL()+example, "", ""), "\n")
}

type resetAdminKeyCommand struct {
	DB string `name:"db" default:"entrepot.db" help:"A SQLite file, postgres://… or mysql://…"`
}

func (c *resetAdminKeyCommand) Help() string {
	return "The old key stops working at once, on running nodes too.\n\nExample:\n\n  entrepot reset-admin-key --db entrepot.db"
}

func (c *resetAdminKeyCommand) Run(ctx context.Context, t terminal) error {
	secret, err := server.ResetAdminKey(ctx, c.DB)
	if err == nil {
		_, err = fmt.Fprintln(t.out, secret)
	}
	return err
}
