package main

import (
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

func newParser(options ...kong.Option) *kong.Kong {
	return kong.Must(&commandLine{}, append(options,
		kong.Name("entrepot"), kong.Description("Multi-warehouse inventory that never oversells."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.KindMapper(reflect.Int32, kong.MapperFunc(decodeInteger)), kong.KindMapper(reflect.Int64, kong.MapperFunc(decodeInteger)),
		kong.DefaultEnvars("ENTREPOT"),
		kong.PostBuild(func(parser *kong.Kong) error {
			eachCommand(parser.Model.Node, func(command *kong.Node) {
				limitEnvironment(command)
				listChoices(command)
				addExamples(command)
			})
			return nil
		}),
	)...)
}

func eachCommand(parent *kong.Node, visit func(*kong.Node)) {
	for _, command := range parent.Children {
		visit(command)
		eachCommand(command, visit)
	}
}

// commandName is what one types for a command, or for the program if command is nil.
func commandName(command *kong.Node) string {
	if command == nil || command.Parent == nil {
		return "entrepot"
	}
	return commandName(command.Parent) + " " + command.Name
}

// limitEnvironment lets the environment say where a command works, and configure those that keep running. It never
// says what a command does or prints.
func limitEnvironment(command *kong.Node) {
	for _, flag := range command.Flags {
		says := slices.Contains([]string{"server", "key", "db"}, flag.Name)
		configures := command.Name == "serve" || command.Name == "scan" && flag.Name != "json"
		if !says && !configures {
			flag.Envs, flag.Tag.Envs = nil, nil
		}
	}
}

func listChoices(command *kong.Node) {
	for _, flag := range command.Flags {
		if names := choices(flag.Target); names != nil {
			flag.Help += " One of " + strings.Join(names, ", ") + "."
			flag.PlaceHolder = strings.ToUpper(flag.Name)
		}
	}
}

// addExamples ends a command's help with the examples in its tag. A group of commands shows the first of each member.
func addExamples(command *kong.Node) {
	const separator = "; "
	var examples []string
	if command.Tag.Has("example") {
		examples = strings.Split(command.Tag.Get("example"), separator)
	}
	for _, member := range command.Children {
		first, _, _ := strings.Cut(member.Tag.Get("example"), separator)
		examples = append(examples, first)
	}
	if len(examples) > 0 {
		const indent = "\n  entrepot "
		command.Detail = strings.TrimSpace(command.Detail + "\n\nFor example:\n" + indent + strings.Join(examples, indent))
	}
}
