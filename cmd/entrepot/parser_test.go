package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
)

var (
	exampleLine = regexp.MustCompile(`(?m)^\s*(entrepot [^>|#\n]*)`)
	shellWord   = regexp.MustCompile(`'[^']*'|\S+`)
)

// requireExamplesParse returns the examples in a text.
func requireExamplesParse(t *testing.T, text string) (examples []string) {
	for _, found := range exampleLine.FindAllStringSubmatch(text, -1) {
		words := shellWord.FindAllString(found[1], -1)[1:]
		for i, word := range words {
			words[i] = strings.Trim(word, "'")
		}
		_, err := newParser().Parse(words)
		require.NoError(t, err, found[1])
		examples = append(examples, found[1])
	}
	return examples
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	require.NoError(t, err)
	require.NotEmpty(t, requireExamplesParse(t, string(manual)))

	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("finance.csv", nil, 0o600))
	eachCommand(newParser().Model.Node, func(command *kong.Node) {
		examples := requireExamplesParse(t, command.Detail)
		require.NotEmpty(t, examples, "%s has no example", commandName(command))
		require.True(t, strings.HasPrefix(examples[0], commandName(command)), examples[0])
	})
}

func TestOnlySettingsComeFromTheEnvironment(t *testing.T) {
	t.Parallel()
	variables := map[string]bool{}
	eachCommand(newParser().Model.Node, func(command *kong.Node) {
		for _, flag := range command.Flags {
			if command.Name == "serve" {
				require.Len(t, flag.Envs, 1, flag.Name)
			} else if command.Name != "scan" && len(flag.Envs) > 0 {
				variables[flag.Envs[0]] = true
			}
		}
	})
	require.Equal(t, map[string]bool{"ENTREPOT_SERVER": true, "ENTREPOT_KEY": true, "ENTREPOT_DB": true}, variables)
}
