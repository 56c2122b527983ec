package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
)

type versionCommand struct {
	JSON bool `name:"json" help:"Print it as JSON."`
}

// Run prints what the Go toolchain stamped into the binary: a tag, or else the commit and its time.
func (c versionCommand) Run(t terminal) error {
	build, stamped := debug.ReadBuildInfo()
	if !stamped {
		return errors.New("this binary was built without a version")
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return json.NewEncoder(t.out).Encode(map[string]string{"version": build.Main.Version, "go": build.GoVersion, "platform": platform})
	}
	_, err := fmt.Fprintln(t.out, "entrepot", build.Main.Version, build.GoVersion, platform)
	return err
}
