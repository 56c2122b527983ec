package main

import (
	"database/sql"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"entrepot": main}) }

// TestScripts runs the program as a process. Each script has a node of its own, with the warehouses sz, ali and us.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			test := env.T().(testing.TB)
			node := servertest.Start(test, func(c *server.Config) { c.OversoldGrace = 0 }).Warehouses()
			env.Values["test"] = test
			env.Setenv("ENTREPOT_SERVER", node.URL())
			env.Setenv("ENTREPOT_KEY", servertest.AdminKey)
			env.Setenv("ENTREPOT_DB", node.Config.DB)
			env.Setenv("TZ", "UTC")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// capture NAME PATTERN sets a variable to the pattern's group in the last output.
			"capture": func(script *testscript.TestScript, _ bool, arguments []string) {
				found := regexp.MustCompile("(?m)" + arguments[1]).FindStringSubmatch(script.ReadFile("stdout"))
				if found == nil {
					script.Fatalf("no match for %s", arguments[1])
				}
				script.Setenv(arguments[0], found[1])
			},
			// await TEXT ARGUMENT... repeats a command until it prints the text.
			"await": func(script *testscript.TestScript, _ bool, arguments []string) {
				servertest.Eventually(script.Value("test").(testing.TB), "it prints "+arguments[0], func() bool {
					return script.Exec("entrepot", arguments[1:]...) == nil && strings.Contains(script.ReadFile("stdout"), arguments[0])
				})
			},
			// serve FILE starts another node, which the commands after it call.
			"serve": func(script *testscript.TestScript, _ bool, arguments []string) {
				node := servertest.Start(script.Value("test").(testing.TB), servertest.On(script.MkAbs(arguments[0])))
				script.Defer(func() { script.Check(node.Close()) })
				script.Setenv("ENTREPOT_SERVER", node.URL())
			},
			// sql FILE STATEMENT changes a database behind the service's back.
			"sql": func(script *testscript.TestScript, _ bool, arguments []string) {
				db, err := sql.Open("sqlite", script.MkAbs(arguments[0]))
				script.Check(err)
				_, err = db.Exec(arguments[1])
				script.Check(err)
				script.Check(db.Close())
			},
		},
	})
}
