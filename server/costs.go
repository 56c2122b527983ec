package server

import "context"

func (s *Server) addCosts(context.Context) error { return nil }
