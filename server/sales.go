package server

import "context"

// RedisConfig is part of Config.
type RedisConfig struct{}

func (s *Server) addSales(context.Context) error { return nil }

type redisParts struct{}
