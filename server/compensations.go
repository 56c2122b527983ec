package server

import "context"

// CompensationConfig is part of Config.
type CompensationConfig struct{}

func (s *Server) addCompensations(context.Context) error { return nil }
