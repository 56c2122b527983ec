package server

import "context"

func (s *Server) addConsole(context.Context) error {
	s.addSearch()
	return nil
}
