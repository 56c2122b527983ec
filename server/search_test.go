package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func searchAll(t *testing.T, node *servertest.Node, text string) (codes []string) {
	for request := (&pb.ListSkusRequest{Search: text, PageSize: 1}); ; {
		page := servertest.Call(t, node.Catalog.ListSkus, request)
		for _, sku := range page.GetSkus() {
			codes = append(codes, sku.GetSku())
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return codes
		}
	}
}

func TestSearchFindsNamesCodesAndBarcodesAsTheyChange(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	other := servertest.Start(t, servertest.On(node.Config.DB))
	require.Empty(t, searchAll(t, node, "mug"))
	require.Empty(t, searchAll(t, other, "mug"))
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG-1", Name: "Émail 搪瓷杯"})
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "A-7", Name: "Big mug, 100%", Aliases: []*pb.Alias{{Code: "6901234567892"}}})
	for text, want := range map[string][]string{"Mug": {"A-7", "MUG-1"}, "杯": {"MUG-1"}, "éMAIL": {"MUG-1"}, "4567": {"A-7"}, "%": {"A-7"}, "_": nil} {
		require.Equal(t, want, searchAll(t, node, text), text)
	}
	servertest.Eventually(t, "another node finds them", func() bool { return len(searchAll(t, other, "mug")) == 2 })
	servertest.Call(t, node.Catalog.DeleteSku, &pb.DeleteSkuRequest{Sku: "A-7"})
	require.Equal(t, []string{"MUG-1"}, searchAll(t, node, "mug"))
}
