package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const module = "github.com/entrepot-inventory/entrepot"

// bug is a change to one rule. The compiler is shown it through an overlay, so the product has no switch for it.
type bug struct{ file, right, wrong string }

var bugs = map[string]bug{
	// A level offers one unit more than it has.
	"oversell": {"warehouse/stock.go", "l.Available-l.SafetyStock", "l.Available-l.SafetyStock+1"},
	// A repeated request is decided again.
	"twice": {"warehouse/command.go", `return true, checkRepeat("request_id"`, `return false, checkRepeat("request_id"`},
}

// build compiles entrepot into a folder, with the bug of that name if there is one.
func build(ctx context.Context, folder, plant string) (program string, err error) {
	program = filepath.Join(folder, "entrepot")
	command := exec.CommandContext(ctx, "go", "build", "-o", program)
	if b, planted := bugs[plant]; planted {
		overlay, err := b.writeOverlay(ctx, folder)
		if err != nil {
			return "", err
		}
		command.Args = append(command.Args, "-overlay", overlay)
	}
	command.Args, command.Stderr = append(command.Args, module+"/cmd/entrepot"), os.Stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("build entrepot: %w", err)
	}
	return program, nil
}

func (b bug) writeOverlay(ctx context.Context, folder string) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("find entrepot's source: %w", err)
	}
	original := filepath.Join(strings.TrimSpace(string(root)), b.file)
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if strings.Count(string(source), b.right) != 1 {
		return "", fmt.Errorf("%s no longer says %q exactly once: update the planted bug", b.file, b.right)
	}
	altered, overlay := filepath.Join(folder, "planted.go"), filepath.Join(folder, "overlay.json")
	description, err := json.Marshal(map[string]map[string]string{"Replace": {original: altered}})
	return overlay, errors.Join(err,
		os.WriteFile(altered, []byte(strings.Replace(string(source), b.right, b.wrong, 1)), 0o600),
		os.WriteFile(overlay, description, 0o600))
}
