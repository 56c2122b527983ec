package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func init() { scenarios["console"] = browseStock }

// browseStock times one operator's pages and searches in a small catalogue and in one a hundred times as large.
func browseStock(ctx context.Context, b *bench) error {
	sizes := [2]int{b.scaled(1000), b.scaled(100_000)}
	var (
		nodes    [2]*node
		browsers [2]*http.Client
	)
	for i, size := range sizes {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return err
		}
		defer n.close()
		if err := n.stockCatalogue(ctx, size); err != nil {
			return err
		}
		if browsers[i], err = n.signIn(); err != nil {
			return err
		}
		nodes[i] = n
		defer browsers[i].CloseIdleConnections()
	}
	// The rare texts are those of the small catalogue's last SKU, so both find just one.
	last := skuNames(sizes[0])[sizes[0]-1]
	for _, task := range []struct{ name, path, shows string }{
		{"the stock page", "/console/stock", "SKU-0000000"},
		{"a search page for a common word", "/console/stock?search=teapot", "teapot"},
		{"a search page for one barcode", "/console/stock?search=" + barcodeOf(sizes[0]-1), last},
		{"a search page for nothing", "/console/stock?search=teapot+mug", "No SKU matches"},
		{"GET /v1/stock?search= for one code", "/v1/stock?search=" + last, last},
		{"GET /v1/stock?search= for nothing", "/v1/stock?search=teapot+mug", "[]"},
	} {
		var contenders []contender
		for i, n := range nodes {
			contenders = append(contenders, contender{fmt.Sprintf("%s, %d SKUs", task.name, sizes[i]), func(ctx context.Context) (sample, error) {
				// This first request also builds the index, which is not what is measured.
				var page strings.Builder
				if err := get(ctx, browsers[i], n.URL+task.path, adminKey, &page); err != nil {
					return sample{}, err
				} else if !strings.Contains(page.String(), task.shows) {
					return sample{}, fmt.Errorf("%s does not show %q", task.path, task.shows)
				}
				measured, err := b.load(ctx, 1, func(ctx context.Context, _ int, _ int64) error {
					return get(ctx, browsers[i], n.URL+task.path, adminKey, io.Discard)
				})
				measured.memory = n.peakMemory()
				return measured, err
			}})
		}
		found, err := b.compare(ctx, contenders...)
		if err != nil {
			return err
		}
		ratio("the median time with the small catalogue", found[1].p50, found[0].p50)
	}
	return nil
}

func barcodeOf(i int) string { return fmt.Sprintf("690%010d", i*7919) }

// stockCatalogue gives the node SKUs that each have a name, a barcode and stock.
func (n *node) stockCatalogue(ctx context.Context, size int) error {
	colours, things := []string{"Blue", "White", "Green", "青色", "红色"}, []string{"mug", "teapot", "tray", "lantern", "搪瓷杯", "茶盘", "灯笼"}
	skus := skuNames(size)
	stream, err := pb.NewFileServiceClient(n.conn).ImportFile(asAdmin(ctx))
	if err != nil {
		return err
	}
	err = stream.Send(&pb.ImportFileRequest{Options: &pb.ImportOptions{Catalogue: true}, Content: []byte("sku,name,barcode\n")})
	for i := 0; i < size && err == nil; i++ {
		row := fmt.Appendf(nil, "%s,%s %s %d ml,%s\n", skus[i], colours[i%len(colours)], things[i%len(things)], 100+i%900, barcodeOf(i))
		err = stream.Send(&pb.ImportFileRequest{Content: row})
	}
	_ = stream.CloseSend()
	for {
		news, err := stream.Recv()
		if err != nil {
			return err
		}
		if news.GetResult() != nil {
			return n.buy(ctx, skus, 500, "")
		}
	}
}

func (n *node) signIn() (*http.Client, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser := &http.Client{Jar: jar, Transport: &http.Transport{}}
	response, err := browser.PostForm(n.URL+"/console/sign-in", url.Values{"key": {adminKey}, "next": {"/console/stock"}})
	if err != nil {
		return nil, err
	}
	return browser, response.Body.Close()
}
