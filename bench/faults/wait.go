package main

import (
	"context"
	"fmt"
	"time"
)

// patience is how long anything may take that should come by itself, such as a call's answer after a fault.
const patience = 2 * time.Minute

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}

// eventually tries until it succeeds, or patience runs out.
func eventually(ctx context.Context, what string, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for pause := time.Millisecond; ; pause = min(3*pause, 200*time.Millisecond) {
		err := try(ctx)
		if err == nil {
			return nil
		}
		if sleep(ctx, pause); ctx.Err() != nil {
			return fmt.Errorf("%s: %w: %w", what, context.Cause(ctx), err)
		}
	}
}
