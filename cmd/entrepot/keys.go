package main

import (
	"context"
	"fmt"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type keyCommands struct {
	List   listKeys  `cmd:"" default:"withargs" help:"List keys by id." example:"keys list --show-revoked"`
	Create createKey `cmd:"" help:"Make a key, and show its secret this once." example:"keys create webshop --role storefront; keys create dock-1 --role scanner --warehouse shenzhen"`
	Revoke revokeKey `cmd:"" help:"Make a key stop working." example:"keys revoke ID"`
}

type listKeys struct {
	listing
	Role        pb.Key_Role `help:"Only those with this role."`
	ShowRevoked bool        `help:"Revoked keys too."`
}

func (c listKeys) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/keys", &pb.ListKeysRequest{Role: c.Role, ShowRevoked: c.ShowRevoked}, &pb.ListKeysResponse{})
}

type createKey struct {
	changing
	Name      string      `arg:"" help:"Who uses it. The ledger records it as the actor."`
	Role      pb.Key_Role `required:"" help:"Its rights."`
	Warehouse string      `short:"w" placeholder:"ID" help:"The one warehouse that a scanner works in."`
}

func (c createKey) Run(ctx context.Context, t terminal) error {
	key := &pb.Key{}
	if err := c.change(ctx, t, http.MethodPost, "/v1/keys", &pb.CreateKeyRequest{Name: c.Name, Role: c.Role, Warehouse: c.Warehouse}, key); err != nil {
		return err
	}
	if key.GetSecret() == "" {
		return fmt.Errorf("an earlier try made this key, and its secret is shown only once: if you lack it, run `entrepot keys revoke %s` and create another", key.GetId())
	}
	return nil
}

type revokeKey struct {
	changing
	ID string `arg:"" help:"The key's id, as listed. It is not the secret."`
}

func (c revokeKey) Run(ctx context.Context, t terminal) error {
	// Afterwards the key may no longer be able to ask.
	shop, revoked := &pb.Shop{}, &pb.Key{}
	if err := c.ask(ctx, http.MethodGet, "/v1/shop", nil, nil, shop); err != nil {
		return err
	}
	if err := c.change(ctx, t, http.MethodDelete, "/v1/keys/"+segment(c.ID), &pb.RevokeKeyRequest{}, revoked); err != nil {
		return err
	}
	if revoked.GetId() == shop.GetCaller().GetId() {
		t.tell("warning: you have revoked the key that you called with: use another from now on, or run `entrepot reset-admin-key` if no admin key is left")
	}
	return nil
}
