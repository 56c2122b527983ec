package rediscache

import (
	"embed"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var sources embed.FS

var (
	showScript   = script("figure", "show")
	rowScript    = script("row")
	takeScript   = script("figure", "take")
	settleScript = script("settle")
	mergeScript  = script("figure", "merge")
	limitScript  = script("limit")
)

// script joins some files, since a script cannot call another.
func script(names ...string) *redis.Script {
	var source []byte
	for _, name := range names {
		part, err := sources.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err)
		}
		source = append(source, part...)
	}
	return redis.NewScript(string(source))
}
