package server

import "context"

func (s *Server) addOperations(context.Context) error { return nil }

// TelemetryConfig is part of Config.
type TelemetryConfig struct{}

type telemetryParts struct{}
