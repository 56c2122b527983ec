package server

import "context"

// SyncConfig is part of Config.
type SyncConfig struct{}

func (s *Server) addReports(context.Context) error { return nil }
