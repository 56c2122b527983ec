package server

import "context"

// ReconcilerConfig is part of Config.
type ReconcilerConfig struct{}

func (s *Server) addIncidents(context.Context) error { return nil }
