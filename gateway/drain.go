package gateway

import (
	"io"
	"net/http"
	"time"
)

// A file that is somewhat over its limit is still told so.
const maxDrainedBytes = 2 * maxFileBytes

// draining discards what is left of a body once its request has been answered.
//
// Many clients read nothing until they have sent all. Closing on them would show a broken pipe in place of the refusal.
func draining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// HTTP/2 can end one request's body alone, and net/http discards a small one by itself.
		if r.ProtoMajor != 1 || r.ContentLength >= 0 && r.ContentLength <= smallBodyBytes {
			next.ServeHTTP(w, r)
			return
		}
		// net/http must still find its own body in the original, or it would wait for that before it answers.
		watched, body := *r, &watchedBody{ReadCloser: r.Body}
		watched.Body = body
		next.ServeHTTP(w, &watched)
		if control := http.NewResponseController(w); !body.ended && control.Flush() == nil {
			_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
			_, _ = io.CopyN(io.Discard, r.Body, maxDrainedBytes)
		}
	})
}

// watchedBody notes that a body has come to its end, or has failed to.
type watchedBody struct {
	io.ReadCloser
	ended bool
}

func (b *watchedBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	b.ended = b.ended || err != nil
	return count, err
}
