package compensation

import "net/http"

// Over returns the shop as it is reached without a network, which a test with a fake clock needs.
func (s Shop) Over(transport http.RoundTripper) Shop {
	s.client = &http.Client{Transport: transport}
	return s
}
