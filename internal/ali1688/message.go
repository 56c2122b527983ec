package ali1688

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Message is one push. Its topic fills at most one of Stock, TakenDown and Order; a topic that
// has no bearing on stock, or is unknown, fills none.
type Message struct {
	// ID identifies the message, and is the only defence against a replay.
	ID    string
	Topic string
	// Time is when 1688 made the message, or zero if it doesn't say.
	Time time.Time

	Stock []StockLevel
	// TakenDown lists the offers that can no longer be bought.
	TakenDown []string
	Order     *OrderEvent
}

// StockLevel is what a supplier has on sale of one variant, or of a whole offer.
type StockLevel struct {
	OfferID string
	// SKUID is 1688's id of the variant, or empty for a whole offer.
	SKUID string
	// Level is never negative.
	Level int64
	// Time is when the level changed, or else the time of the message.
	Time time.Time
}

// OrderEvent is a step of an order placed with a supplier. 1688 names no lines or quantities.
type OrderEvent struct {
	OrderID string
	Step    warehouse.OrderStep
}

const (
	stockTopic         = "PRODUCT_PRODUCT_INVENTORY_CHANGE"
	productTopicPrefix = "PRODUCT_RELATION_VIEW_PRODUCT_"
	orderTopicPrefix   = "ORDER_BUYER_VIEW_"
)

// orderSteps are the topics that move goods. A part shipment is not among them, because it does not say which part.
var orderSteps = map[string]warehouse.OrderStep{
	"ANNOUNCE_SENDGOODS": warehouse.StepShipped,
	"ORDER_SUCCESS":      warehouse.StepSucceeded,
	"ORDER_BUYER_CLOSE":  warehouse.StepCancelled,
	"ORDER_BOPS_CLOSE":   warehouse.StepCancelled,
	"ORDER_SELLER_CLOSE": warehouse.StepDeclined,
}

// Parse reads a message. Beside an error it returns as much of ID, Topic and Time as it could
// read, so that the message can still be stored under its id.
func Parse(text string) (Message, error) {
	var envelope struct {
		ID    scalar          `json:"msgId"`
		Topic scalar          `json:"type"`
		Born  scalar          `json:"gmtBorn"`
		Data  json.RawMessage `json:"data"`
	}
	if err := json.Unmarshal([]byte(text), &envelope); err != nil {
		return Message{}, fmt.Errorf("the 1688 message is not a JSON object of the expected form: %w", err)
	}
	message := Message{ID: string(envelope.ID), Topic: string(envelope.Topic)}
	if message.ID == "" {
		return message, errors.New("the 1688 message has no msgId")
	}
	var err error
	if message.Time, err = envelope.Born.time("gmtBorn"); err == nil {
		err = message.readData(envelope.Data)
	}
	if err != nil {
		return message, fmt.Errorf("1688 message %s: %w", message.ID, err)
	}
	return message, nil
}

func (message *Message) readData(data json.RawMessage) (err error) {
	if message.Topic == stockTopic {
		message.Stock, err = readStock(data, message.Time)
	} else if event, ok := strings.CutPrefix(message.Topic, productTopicPrefix); ok {
		message.TakenDown, err = readTakenDown(data, event)
	} else if event, ok := strings.CutPrefix(message.Topic, orderTopicPrefix); ok && orderSteps[event] != "" {
		message.Order, err = readOrder(data, orderSteps[event])
	}
	return err
}

type stockChange struct {
	OfferID     scalar `json:"offerId"`
	OfferOnSale scalar `json:"offerOnSale"`
	SKUID       scalar `json:"skuId"`
	SKUOnSale   scalar `json:"skuOnSale"`
	Time        scalar `json:"bizTime"`
}

func readStock(data json.RawMessage, born time.Time) ([]StockLevel, error) {
	body, err := decodeData[struct {
		Changes []stockChange `json:"OfferInventoryChangeList"`
	}](data)
	if err != nil {
		return nil, err
	}
	var levels []StockLevel
	for index, change := range body.Changes {
		level, err := change.level(born)
		if err != nil {
			return nil, fmt.Errorf("OfferInventoryChangeList[%d]: %w", index, err)
		}
		levels = append(levels, level)
	}
	return levels, nil
}

func (change stockChange) level(born time.Time) (StockLevel, error) {
	var level StockLevel
	var offerErr, variantErr, levelErr, timeErr error
	level.OfferID, offerErr = change.OfferID.id("offerId")
	// A variant without a figure of its own must not be given that of the whole offer.
	if change.SKUID != "" && change.SKUID != "0" && change.SKUOnSale != "" {
		level.SKUID, variantErr = change.SKUID.id("skuId")
		level.Level, levelErr = change.SKUOnSale.integer("skuOnSale")
	} else {
		level.Level, levelErr = change.OfferOnSale.integer("offerOnSale")
	}
	level.Level = max(level.Level, 0)
	if level.Time, timeErr = change.Time.time("bizTime"); level.Time.IsZero() {
		level.Time = born
	}
	return level, cmp.Or(offerErr, variantErr, levelErr, timeErr)
}

// readTakenDown counts a review by the platform as a removal, which errs on the side of not selling.
func readTakenDown(data json.RawMessage, event string) ([]string, error) {
	if event != "EXPIRE" && event != "DELETE" && event != "AUDIT" && event != "CHANGE" {
		return nil, nil
	}
	body, err := decodeData[struct {
		Offers scalar `json:"productIds"`
		Action string `json:"action"`
	}](data)
	if err != nil {
		return nil, err
	}
	if event == "CHANGE" && body.Action != "member_expired" && body.Action != "member_delete" && body.Action != "audit" {
		return nil, nil
	}
	var offers []string
	for _, field := range strings.Fields(strings.ReplaceAll(string(body.Offers), ",", " ")) {
		offer, err := scalar(field).id("productIds")
		if err != nil {
			return nil, err
		}
		offers = append(offers, offer)
	}
	if len(offers) == 0 {
		return nil, errors.New("productIds is missing")
	}
	return offers, nil
}

func readOrder(data json.RawMessage, step warehouse.OrderStep) (*OrderEvent, error) {
	body, err := decodeData[struct {
		OrderID scalar `json:"orderId"`
	}](data)
	if err != nil {
		return nil, err
	}
	id, err := body.OrderID.id("orderId")
	if err != nil {
		return nil, err
	}
	return &OrderEvent{OrderID: id, Step: step}, nil
}
