package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRunTakesThreeDatabasesUnlessSomeAreNamed(t *testing.T) {
	for line, want := range map[string][]string{"": {"postgres", "sqlite", "mysql"}, "mariadb sqlite": {"mariadb", "sqlite"}} {
		var o options
		_, err := kong.Must(&o).Parse(strings.Fields(line))
		require.NoError(t, err)
		assert.Equal(t, want, o.Databases)
	}
}
