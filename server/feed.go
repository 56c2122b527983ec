package server

import "context"

// FeedConfig is part of Config.
type FeedConfig struct{}

func (s *Server) addFeed(context.Context) error { return nil }
