package storefront_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/entrepot-inventory/entrepot/internal/browsertest"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestThePageFollowsTheStockFromAnotherOrigin(t *testing.T) {
	site := httptest.NewServer(http.FileServer(http.Dir(".")))
	t.Cleanup(site.Close)
	node := servertest.Start(t, func(c *server.Config) { c.PublicStock, c.CORSOrigins = true, []string{site.URL} }).Warehouses()
	node.Adjust("sz", "MUG-BLUE", 3)

	browser := browsertest.Start(t)
	browser.Open(site.URL + "?entrepot=" + node.URL())
	browser.See("[data-sku=MUG-BLUE]", "3 in stock")
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("SO-1", "MUG-BLUE", 3))
	browser.See("[data-sku=MUG-BLUE]", "Sold out")
}
