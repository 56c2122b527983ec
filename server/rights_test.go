package server

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

func TestEveryRPCHasRights(t *testing.T) {
	var config Config
	require.NoError(t, kong.ApplyDefaults(&config))
	config.DB, config.HTTPAddr, config.GRPCAddr = filepath.Join(t.TempDir(), "entrepot.db"), "127.0.0.1:0", "127.0.0.1:0"
	s, err := Start(t.Context(), config)
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()

	var declared []string
	protoregistry.GlobalFiles.RangeFilesByPackage("entrepot.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				declared = append(declared, "/"+string(service.FullName())+"/"+string(service.Methods().Get(j).Name()))
			}
		}
		return true
	})
	ruled := slices.DeleteFunc(slices.Collect(maps.Keys(s.rights)), func(method string) bool {
		return !strings.HasPrefix(method, "/entrepot.") || s.rights[method] == 0
	})
	require.NotEmpty(t, declared)
	require.ElementsMatch(t, declared, ruled)
}
