package server

import "context"

// SupplierConfig is part of Config.
type SupplierConfig struct{}

func (s *Server) addSuppliers(context.Context) error { return nil }
