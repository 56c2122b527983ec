package server_test

import (
	"testing"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

func TestMain(m *testing.M) { testservers.Main(m) }
