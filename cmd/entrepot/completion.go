package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

// Each script has the shell run the program with the line so far in COMP_LINE, and offer files if that finds nothing.
var completionScripts = map[string]string{
	"bash": "complete -o default -C entrepot entrepot",
	"zsh":  "autoload -U +X compinit bashcompinit && { (( $+functions[compdef] )) || compinit; } && bashcompinit\ncomplete -o default -C entrepot entrepot",
	"fish": "complete --command entrepot --arguments '(env COMP_LINE=(commandline --current-process --cut-at-cursor) entrepot)'",
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c completionCommand) Run(t terminal) error {
	_, err := fmt.Fprintln(t.out, completionScripts[c.Shell])
	return err
}

// completeLine prints completions and exits, if a shell is asking for them.
func completeLine() {
	words := strings.Fields(os.Getenv("COMP_LINE"))
	if len(words) == 0 {
		return
	}
	parser := newParser()
	eachCommand(parser.Model.Node, func(command *kong.Node) {
		// A flag straight after a group's name is one of its list's, which the completer does not know.
		if command.DefaultCmd != nil && len(words) > 2 && words[1] == command.Name && strings.HasPrefix(words[2], "-") {
			command.Flags, command.Children = command.DefaultCmd.Flags, nil
		}
		for _, flag := range command.Flags {
			if names := choices(flag.Target); names != nil {
				flag.Enum = strings.Join(names, ",")
			}
		}
	})
	kongplete.Complete(parser)
}
