// Command shop is a small shop on top of Entrepot. It reserves stock, sends its own account of each order, and
// answers the steps of a compensation. See docs/compensation.md for how to run it.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8081", "where to serve")
	server := flag.String("server", "http://127.0.0.1:8080", "Entrepot's base URL")
	flag.Parse()
	signer, err := standardwebhooks.NewWebhook(os.Getenv("ENTREPOT_SHOP_SECRET"))
	if err != nil {
		log.Fatal("set ENTREPOT_SHOP_SECRET to the secret that Entrepot signs its steps with: ", err)
	}
	s := newShop(*server, os.Getenv("ENTREPOT_KEY"), signer)
	log.Printf("buy with: curl -d sku=MUG-BLUE http://%s/orders", *listen)
	log.Fatal((&http.Server{Addr: *listen, Handler: s.routes(), ReadTimeout: 10 * time.Second}).ListenAndServe())
}

// shop keeps its orders in memory. A real one keeps them in its database, and records a step's id in the same
// transaction as the step's effect.
type shop struct {
	server, key string
	signer      *standardwebhooks.Webhook

	mutex sync.Mutex
	// orders holds what has happened to each order, and steps the ids of the steps that have been taken.
	orders map[string][]string
	steps  map[string]bool
}

func newShop(server, key string, signer *standardwebhooks.Webhook) *shop {
	return &shop{server: server, key: key, signer: signer, orders: map[string][]string{}, steps: map[string]bool{}}
}

func (s *shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /orders", s.buy)
	mux.HandleFunc("GET /orders", s.list)
	mux.HandleFunc("POST /entrepot", s.takeStep)
	return mux
}

type line struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

type reservation struct {
	ID     string `json:"id"`
	Buyer  string `json:"buyer"`
	Amount string `json:"amount"`
	Lines  []line `json:"lines"`
}

type event struct {
	ID        string `json:"event_id"`
	Type      string `json:"event_type"`
	SKU       string `json:"product_id"`
	Order     string `json:"order_id"`
	Buyer     string `json:"user_id"`
	Quantity  int    `json:"quantity"`
	OccurTime int64  `json:"occur_time"`
}

// buy holds one unit, takes the payment, and commits the hold.
func (s *shop) buy(w http.ResponseWriter, r *http.Request) {
	order := reservation{ID: "SO-" + rand.Text()[:10], Buyer: "guest", Amount: "39.00", Lines: []line{{r.FormValue("sku"), 1}}}
	err := post(r.Context(), s, "/v1/reservations", order)
	if err == nil {
		// The buyer pays here. A hold that is never committed frees itself.
		err = post(r.Context(), s, "/v1/reservations/"+order.ID+":commit", struct{}{})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	s.mutex.Lock()
	s.orders[order.ID] = []string{"paid"}
	s.mutex.Unlock()

	var events []event
	for _, kind := range []string{"ORDER_CREATED", "STOCK_DEDUCT", "ORDER_PAID"} {
		events = append(events, event{order.ID + " " + kind, kind, order.Lines[0].SKU, order.ID, order.Buyer, 1, time.Now().UnixMilli()})
	}
	if err := post(r.Context(), s, "/v1/events", map[string][]event{"events": events}); err != nil {
		log.Print("the order stands, but its events were not sent: ", err)
	}
	_, _ = fmt.Fprintln(w, order.ID)
}

// post repeats a call whose outcome is unknown. That is safe, because every call here carries an id.
func post[B any](ctx context.Context, s *shop, path string, body B) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	for try := range 4 {
		time.Sleep(time.Duration(try) * 250 * time.Millisecond)
		var final bool
		if final, err = s.send(ctx, path, text); final {
			break
		}
	}
	return err
}

func (s *shop) send(ctx context.Context, path string, body []byte) (final bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.server+path, bytes.NewReader(body))
	if err != nil {
		return true, err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		return true, nil
	}
	var answer struct {
		Error struct{ Reason, Message string }
	}
	_ = json.NewDecoder(response.Body).Decode(&answer)
	return response.StatusCode != http.StatusServiceUnavailable, fmt.Errorf("%s: %s", answer.Error.Reason, answer.Error.Message)
}

// takeStep cancels, refunds or notifies. A step may come more than once, always under the same webhook-id.
func (s *shop) takeStep(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<10))
	var step struct {
		Type string
		Data struct{ Reservation, Amount, Currency string }
	}
	if err != nil || s.signer.Verify(body, r.Header) != nil || json.Unmarshal(body, &step) != nil {
		http.Error(w, "not a signed step", http.StatusUnauthorized)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	id, order := r.Header.Get("Webhook-Id"), step.Data.Reservation
	switch {
	case s.steps[id]:
	case s.orders[order] == nil:
		// A refusal hands the compensation to a person.
		http.Error(w, "no such order", http.StatusConflict)
	default:
		s.steps[id], s.orders[order] = true, append(s.orders[order], step.Type)
		log.Printf("%s %s (%s %s)", step.Type, order, step.Data.Amount, step.Data.Currency)
	}
}

func (s *shop) list(w http.ResponseWriter, _ *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s.orders)
}
