// Package ali1688 checks and reads the messages that the 1688 Open Platform pushes over HTTP.
package ali1688

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	messageField   = "message"
	signatureField = "_aop_signature"
)

// ErrSignature means that a form was not signed with the app's secret.
var ErrSignature = errors.New("the 1688 signature does not match")

// Verify checks the signature of a pushed form and returns the message in it, for [Parse].
// An empty secret matches nothing, since anyone could sign with it.
func Verify(secret string, form url.Values) (string, error) {
	given, err := hex.DecodeString(form.Get(signatureField))
	if err != nil || secret == "" || !hmac.Equal(given, digest(secret, signedText(form))) {
		return "", ErrSignature
	}
	return form.Get(messageField), nil
}

// Sign returns the form in which 1688 would push a message.
func Sign(secret, message string) url.Values {
	form := url.Values{messageField: {message}}
	form.Set(signatureField, fmt.Sprintf("%X", digest(secret, signedText(form))))
	return form
}

// signedText joins each field's name and value, in the order of the joined texts.
func signedText(form url.Values) string {
	var fields []string
	for name := range form {
		if name != signatureField {
			fields = append(fields, name+form.Get(name))
		}
	}
	slices.Sort(fields)
	return strings.Join(fields, "")
}

func digest(secret, text string) []byte {
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
