package server

import "context"

func (s *Server) addScans(context.Context) error { return nil }
