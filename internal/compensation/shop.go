package compensation

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Shop sends steps as Standard Webhooks.
type Shop struct {
	url, secret, currency string
	client                *http.Client
}

// NewShop returns the shop at a URL that the operator chose, and which may therefore be a private one.
func NewShop(url, secret, currency string) Shop {
	return Shop{url, secret, currency, outbound.NewClient(outbound.Options{AllowPrivate: true, Timeout: warehouse.StepTimeout})}
}

// Send implements Runner.Send. Every try of a step has the same id and the same body.
func (s Shop) Send(ctx context.Context, errand warehouse.Errand) (int, error) {
	type order struct {
		Reservation warehouse.ID    `json:"reservation"`
		Buyer       warehouse.ID    `json:"buyer"`
		Amount      warehouse.Money `json:"amount"`
		Currency    string          `json:"currency"`
	}
	body, err := json.Marshal(struct {
		Type      warehouse.StepName `json:"type"`
		Timestamp time.Time          `json:"timestamp"`
		Data      order              `json:"data"`
	}{errand.Step, errand.CreateTime.Time(), order{errand.Reservation, errand.Buyer, errand.Amount, s.currency}})
	if err != nil {
		return 0, err
	}
	// Hashed, because an id may hold no dot and must fit in a header.
	id := sha256.Sum256([]byte(string(errand.Step) + " " + string(errand.Reservation)))
	reply, err := outbound.Send(ctx, s.client, outbound.Webhook{URL: s.url, Secret: s.secret, ID: "step_" + hex.EncodeToString(id[:16]), Body: body})
	return reply.Status, err
}
