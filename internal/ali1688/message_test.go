package ali1688

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

var born = time.Date(2026, 3, 1, 4, 0, 0, 0, time.UTC)

func envelope(topic, data string) string {
	return fmt.Sprintf(`{"msgId":90000000001,"gmtBorn":%d,"type":%q,"userInfo":"","data":%s}`, born.UnixMilli(), topic, data)
}

func changes(list string) string { return `{"OfferInventoryChangeList":[` + list + `]}` }

var readable = map[string]struct {
	topic, data string
	want        Message
}{
	"variants, with a time and without": {
		stockTopic, changes(`{"offerId":71,"offerOnSale":50,"skuId":801,"skuOnSale":20,"quantity":-3,"bizTime":"1772337540000"},
			{"offerId":"71","offerOnSale":50,"skuId":"802","skuOnSale":0,"quantity":-1},
			{"offerId":71,"skuId":803,"skuOnSale":"-2","bizTime":"2026-03-01 11:00:00"}`),
		Message{Stock: []StockLevel{{"71", "801", 20, born.Add(-time.Minute)}, {"71", "802", 0, born}, {"71", "803", 0, born.Add(-time.Hour)}}},
	},
	"offers without variants": {
		stockTopic, changes(`{"offerId":71,"offerOnSale":0,"skuId":null,"bizTime":null},{"offerId":72,"offerOnSale":9,"skuId":0,"skuOnSale":0}`),
		Message{Stock: []StockLevel{{"71", "", 0, born}, {"72", "", 9, born}}},
	},
	"a variant without a level": {
		stockTopic, changes(`{"offerId":71,"offerOnSale":50,"skuId":801}`), Message{Stock: []StockLevel{{"71", "", 50, born}}},
	},
	"no changes": {stockTopic, `{}`, Message{}},

	"expired":            {"PRODUCT_RELATION_VIEW_PRODUCT_EXPIRE", `{"productIds":"71, 72,"}`, Message{TakenDown: []string{"71", "72"}}},
	"deleted":            {"PRODUCT_RELATION_VIEW_PRODUCT_DELETE", `{"productIds":71}`, Message{TakenDown: []string{"71"}}},
	"reviewed":           {"PRODUCT_RELATION_VIEW_PRODUCT_AUDIT", `{"productIds":"71"}`, Message{TakenDown: []string{"71"}}},
	"changed to expired": {"PRODUCT_RELATION_VIEW_PRODUCT_CHANGE", `{"productIds":"71","action":"member_expired"}`, Message{TakenDown: []string{"71"}}},
	"edited":             {"PRODUCT_RELATION_VIEW_PRODUCT_CHANGE", `{"productIds":"71","action":"modify"}`, Message{}},
	"back on sale":       {"PRODUCT_RELATION_VIEW_PRODUCT_REPOST", `{"productIds":"71"}`, Message{}},

	"shipped":         {"ORDER_BUYER_VIEW_ANNOUNCE_SENDGOODS", `{"orderId":4100200300400500601}`, order("4100200300400500601", warehouse.StepShipped)},
	"partly shipped":  {"ORDER_BUYER_VIEW_PART_PART_SENDGOODS", `{"orderId":"7"}`, Message{}},
	"succeeded":       {"ORDER_BUYER_VIEW_ORDER_SUCCESS", `{"orderId":7}`, order("7", warehouse.StepSucceeded)},
	"buyer closed":    {"ORDER_BUYER_VIEW_ORDER_BUYER_CLOSE", `{"orderId":7}`, order("7", warehouse.StepCancelled)},
	"seller closed":   {"ORDER_BUYER_VIEW_ORDER_SELLER_CLOSE", `{"orderId":7}`, order("7", warehouse.StepDeclined)},
	"platform closed": {"ORDER_BUYER_VIEW_ORDER_BOPS_CLOSE", `{"orderId":7}`, order("7", warehouse.StepCancelled)},
	"paid":            {"ORDER_BUYER_VIEW_ORDER_PAY", `{"orderId":7}`, Message{}},

	"an unknown topic":       {"SOMETHING_NEW", `[1]`, Message{}},
	"an unknown order topic": {"ORDER_BUYER_VIEW_SOMETHING_NEW", `{}`, Message{}},
}

func order(id string, step warehouse.OrderStep) Message { return Message{Order: &OrderEvent{id, step}} }

func TestParse(t *testing.T) {
	for name, test := range readable {
		t.Run(name, func(t *testing.T) {
			want := test.want
			want.ID, want.Topic, want.Time = "90000000001", test.topic, born
			for _, data := range []string{test.data, strconv.Quote(test.data)} {
				message, err := Parse(envelope(test.topic, data))
				require.NoError(t, err)
				require.Equal(t, want, message)
			}
		})
	}
}

func TestTheEnvelopeMayQuoteItsNumbers(t *testing.T) {
	message, err := Parse(`{"msgId":"a-1","gmtBorn":"1772337600000"}`)
	require.NoError(t, err)
	require.Equal(t, Message{ID: "a-1", Time: born}, message)
}

func TestUnreadableDataNamesTheFieldAndKeepsTheID(t *testing.T) {
	for cause, text := range map[string]string{
		"[1]: offerOnSale is missing":   envelope(stockTopic, changes(`{"offerId":1,"offerOnSale":1},{"offerId":2}`)),
		"offerId is missing":            envelope(stockTopic, changes(`{"offerOnSale":1}`)),
		"skuOnSale must be a whole":     envelope(stockTopic, changes(`{"offerId":1,"skuId":2,"skuOnSale":1.5}`)),
		"bizTime must be":               envelope(stockTopic, changes(`{"offerId":1,"offerOnSale":1,"bizTime":"20260301120000"}`)),
		"data is missing":               envelope(stockTopic, `null`),
		"data: ":                        envelope(stockTopic, `"{"`),
		"orderId must be all digits":    envelope("ORDER_BUYER_VIEW_ORDER_SUCCESS", `{"orderId":4.1002003004005e18}`),
		"productIds is missing":         envelope("PRODUCT_RELATION_VIEW_PRODUCT_EXPIRE", `{}`),
		"productIds must be all digits": envelope("PRODUCT_RELATION_VIEW_PRODUCT_EXPIRE", `{"productIds":"1;2"}`),
	} {
		message, err := Parse(text)
		require.ErrorContains(t, err, cause)
		require.Equal(t, Message{ID: "90000000001", Topic: message.Topic, Time: born}, message)
	}
}

func TestUnreadableEnvelopes(t *testing.T) {
	for text, cause := range map[string]string{
		``: "not a JSON object", `[]`: "not a JSON object", `{"msgId":{}}`: "not a JSON object",
		`{}`: "no msgId", `{"msgId":1,"gmtBorn":"soon"}`: "gmtBorn must be",
	} {
		_, err := Parse(text)
		require.ErrorContains(t, err, cause, text)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range readable {
		f.Add(envelope(seed.topic, seed.data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		message, err := Parse(text)
		if err != nil {
			require.Equal(t, Message{ID: message.ID, Topic: message.Topic, Time: message.Time}, message)
			return
		}
		require.NotEmpty(t, message.ID)
		ids := message.TakenDown
		for _, level := range message.Stock {
			require.GreaterOrEqual(t, level.Level, int64(0))
			ids = append(ids, level.OfferID, level.OfferID+level.SKUID)
		}
		if message.Order != nil {
			ids = append(ids, message.Order.OrderID)
		}
		for _, id := range ids {
			require.Regexp(t, `^\d+$`, id)
		}
	})
}
