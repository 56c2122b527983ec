package server_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func TestTheGuidesFirstOrderRuns(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "curl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("the example needs", program)
		}
	}
	guide, err := os.ReadFile("../docs/api.md")
	require.NoError(t, err)
	node := servertest.Start(t)
	example := exec.CommandContext(t.Context(), "bash", "-ec", string(regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(guide)[1]))
	example.Env = append(os.Environ(), "KEY="+servertest.AdminKey, "SERVER="+node.URL())
	output, err := example.CombinedOutput()
	require.NoError(t, err, string(output))
	require.Equal(t, 98, node.Sellable("MUG"))
}
