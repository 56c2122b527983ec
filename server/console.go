package server

import "context"

func (s *Server) addConsole(context.Context) error { return nil }
