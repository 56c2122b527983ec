package ali1688

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const secret = "test123"

// The platform documents this vector for its API, which signs a path before the same fields.
func TestThePlatformsVector(t *testing.T) {
	text := "param2/1/system/currentTime/1000000" + signedText(url.Values{"b": {"2"}, "a": {"1"}})
	require.Equal(t, "33E54F4F7B989E3E0E912D3FBD2F1A03CA7CCE88", fmt.Sprintf("%X", digest(secret, text)))
}

func TestSign(t *testing.T) {
	form := Sign(secret, `{"data":{"OfferInventoryChangeList":[{"offerId":1234567890,"offerOnSale":100,"skuId":1234567890,`+
		`"skuOnSale":20,"quantity":-10,"bizTime":"1564984329147"}]},"gmtBorn":1564984329200,"msgId":1001,`+
		`"type":"PRODUCT_PRODUCT_INVENTORY_CHANGE","userInfo":"b2b-1"}`)
	require.Equal(t, "C9CA15877AA576F959DC47FC52432BBDA2479645", form.Get("_aop_signature"))
}

func TestVerifyReadsTheDecodedFormInEitherCase(t *testing.T) {
	const signature = "E1B57A93138B3510DF9BBE7F3DE1AFD159DD2AFA"
	for _, spelling := range []string{signature, strings.ToLower(signature)} {
		form, err := url.ParseQuery("message=%7B%22msgId%22%3A%22a%2Bb+%E4%B8%AD%E6%96%87%26%3D%25%22%7D&_aop_signature=" + spelling)
		require.NoError(t, err)
		message, err := Verify(secret, form)
		require.NoError(t, err)
		require.Equal(t, `{"msgId":"a+b 中文&=%"}`, message)
	}
}

func TestVerifyRefuses(t *testing.T) {
	signature := Sign(secret, "{}").Get("_aop_signature")
	for name, form := range map[string]url.Values{
		"another secret":    Sign("other", "{}"),
		"a changed message": {"message": {"{ }"}, "_aop_signature": {signature}},
		"a cut signature":   {"message": {"{}"}, "_aop_signature": {signature[:38]}},
		"trailing text":     {"message": {"{}"}, "_aop_signature": {signature + "zz"}},
		"no signature":      {"message": {"{}"}},
	} {
		_, err := Verify(secret, form)
		require.ErrorIs(t, err, ErrSignature, name)
	}
	_, err := Verify("", Sign("", "{}"))
	require.ErrorIs(t, err, ErrSignature)
}
