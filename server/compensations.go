package server

import (
	"context"
	"time"
)

// CompensationConfig says when oversold orders are cancelled, and who is told.
type CompensationConfig struct {
	ShopURL            string        `name:"shop-url" placeholder:"URL" help:"Where the steps of a compensation are sent. Without it, every compensation waits for a person."`
	ShopSecret         string        `placeholder:"whsec_…" help:"The Standard Webhooks secret that signs those steps."`
	OversoldGrace      time.Duration `default:"2h" help:"How long a shortfall may last before orders are moved or cancelled, unless its warehouse says otherwise."`
	AutoRefundLimit    string        `default:"0" help:"A paid order above this amount waits for a person."`
	AutoRefundsPerHour int64         `default:"500" help:"Past this many refunds in an hour, paid orders wait for a person."`
}

func (s *Server) addCompensations(context.Context) error { return nil }
