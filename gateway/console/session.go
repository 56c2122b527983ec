package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	// The cookie holds the key itself, so any node can honour it, and revoking the key ends the session.
	keyCookie      = "entrepot_session"
	languageCookie = "entrepot_language"
	themeCookie    = "entrepot_theme"
	doneCookie     = "entrepot_done"
	// Browsers keep no cookie for longer.
	cookieLife = 400 * 24 * time.Hour
	linkLife   = time.Hour
)

var (
	fitsHeader = regexp.MustCompile(`^[!-~]{1,1000}$`)
	// A path that began with two slashes, or a slash and a backslash, would name another site.
	ownAddress = regexp.MustCompile(`^/(console/[a-z-]+)?(\?[!-~]*)?$`)
)

func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func cookie(r *http.Request, name string) string {
	if found, err := r.Cookie(name); err == nil {
		return found.Value
	}
	return ""
}

// present makes the visit's calls with a key, and learns whose it is.
func (v *visit) present(key string) (err error) {
	if !fitsHeader.MatchString(key) {
		return status.Error(codes.Unauthenticated, "")
	}
	v.ctx = metadata.NewOutgoingContext(v.r.Context(), metadata.Pairs("authorization", "Bearer "+key))
	v.shop, err = v.catalog().GetShop(v.ctx, &pb.GetShopRequest{})
	return err
}

// resume presents the key in the cookie.
func (v *visit) resume() error {
	key, _ := base64.RawURLEncoding.DecodeString(cookie(v.r, keyCookie))
	return v.present(string(key))
}

// signedIn serves a route that needs a key. Without one, a page gives way to the sign-in form, which leads back to it.
func (c *Console) signedIn(handle func(*visit)) http.HandlerFunc {
	return c.open(func(v *visit) {
		switch err := v.resume(); {
		case err == nil:
			handle(v)
		case v.r.Method == http.MethodPost:
			v.refuse(err)
		case status.Code(err) != codes.Unauthenticated:
			v.err = err
			v.render(page{})
		default:
			v.w.Header().Set("HX-Refresh", "true")
			v.render(v.signInPage(v.r.URL.RequestURI(), "The admin key was shown when the server first started."))
		}
	})
}

func (v *visit) signInPage(next string, note phrase) page {
	return page{Title: v.say("Sign in"), Blocks: []block{{Form: &form{
		Path: address("sign-in"), Submit: "Sign in", Next: next,
		Fields: []field{{Name: "key", Label: "Key", Type: "password", Required: true, Focus: true, Hint: note}},
	}}}}
}

func (v *visit) signIn() {
	key := strings.TrimSpace(v.r.PostForm.Get("key"))
	if err := v.present(key); status.Code(err) == codes.Unauthenticated {
		v.refuse(v.invalid("This key is not known, or has been revoked. Check it, or ask an admin for a new one."))
	} else if err != nil {
		v.refuse(err)
	} else {
		v.startSession(key, v.r.PostForm.Get("next"))
	}
}

func (v *visit) startSession(key, next string) {
	v.setCookie(keyCookie, base64.RawURLEncoding.EncodeToString([]byte(key)), cookieLife)
	v.goTo(next)
}

func (v *visit) signOut() {
	v.setCookie(keyCookie, "", -time.Second)
	v.goTo("/")
}

func (v *visit) prefer() {
	for name, kept := range map[string]string{"language": languageCookie, "theme": themeCookie} {
		if v.r.PostForm.Has(name) {
			v.setCookie(kept, v.r.PostForm.Get(name), cookieLife)
		}
	}
	v.goTo(v.r.PostForm.Get("next"))
}

// goTo leads the browser to one of the console's own pages.
func (v *visit) goTo(next string) {
	if !ownAddress.MatchString(next) {
		next = "/"
	}
	if v.r.Header.Get("HX-Request") != "" {
		v.w.Header().Set("HX-Redirect", next)
		return
	}
	http.Redirect(v.w, v.r, next, http.StatusSeeOther)
}

// links holds the one sign-in link that may still be used.
type links struct {
	mutex  sync.Mutex
	hash   [sha256.Size]byte
	expiry time.Time
	newKey func(context.Context) (string, error)
}

// NewLink returns a path that signs one browser in, on this node and within an hour, with the key that newKey then
// makes. The link is no key itself, so it is harmless in a log once it has been used or has expired.
func (c *Console) NewLink(newKey func(context.Context) (string, error)) string {
	c.links.mutex.Lock()
	defer c.links.mutex.Unlock()
	token := rand.Text()
	c.links.hash, c.links.expiry, c.links.newKey = sha256.Sum256([]byte(token)), time.Now().Add(linkLife), newKey
	return address("enter", "token", token)
}

// redeem returns no key if the token is not the link's.
func (l *links) redeem(ctx context.Context, token string) (key string, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if sha256.Sum256([]byte(token)) != l.hash || time.Now().After(l.expiry) {
		return "", nil
	}
	if key, err = l.newKey(ctx); err == nil {
		l.expiry = time.Time{}
	}
	return key, err
}

func (v *visit) enterByLink() {
	if v.r.Method == http.MethodHead {
		return
	}
	var key string
	if key, v.err = v.links.redeem(v.ctx, v.query("token")); v.err == nil && key != "" {
		v.startSession(key, "/")
	} else {
		v.render(v.signInPage("/", "This link has been used or has expired. Sign in with a key."))
	}
}
