package wire

import (
	"strconv"
	"strings"
	"unicode/utf8"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// A longer body is no sale's order. The limit also bounds what a string that is cut from it keeps in memory.
const maxPlainOrderBytes = 512

// UnmarshalOrder is Unmarshal for the one request that comes in crowds.
//
// Reflection would be the largest cost of refusing a sale's loser, so the few fields that such an order has are read
// directly. Anything else, and so every error, is left to Unmarshal.
func UnmarshalOrder(text []byte) (*pb.CreateReservationRequest, error) {
	order := &pb.CreateReservationRequest{}
	if len(text) <= maxPlainOrderBytes && utf8.Valid(text) && (&plain{string(text)}).order(order) {
		return order, nil
	}
	return order, Unmarshal(text, order)
}

// plain is the rest of a JSON text. Its methods report false for what they are not sure of.
type plain struct{ rest string }

func (p *plain) order(order *pb.CreateReservationRequest) bool {
	return p.object(func(field string) bool {
		switch field {
		case "id":
			return p.text(&order.Id)
		case "sale":
			return p.text(&order.Sale)
		case "buyer":
			return p.text(&order.Buyer)
		case "channel":
			return p.text(&order.Channel)
		case "amount":
			return p.text(&order.Amount)
		case "lines":
			if order.Lines != nil {
				return false
			}
			order.Lines = []*pb.Line{{}}
			return p.take('[') && p.line(order.Lines[0]) && p.take(']')
		}
		return false
	}) && p.skipSpace() == ""
}

func (p *plain) line(line *pb.Line) bool {
	return p.object(func(field string) bool {
		return field == "sku" && p.text(&line.Sku) || field == "quantity" && p.count(&line.Quantity)
	})
}

func (p *plain) object(value func(field string) bool) bool {
	for more := p.take('{'); more; more = p.take(',') {
		var field string
		if !p.text(&field) || !p.take(':') || !value(field) {
			return false
		}
		if p.take('}') {
			return true
		}
	}
	return false
}

func (p *plain) skipSpace() string {
	for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\n' || p.rest[0] == '\r' || p.rest[0] == '\t') {
		p.rest = p.rest[1:]
	}
	return p.rest
}

func (p *plain) take(mark byte) bool {
	found := p.skipSpace() != "" && p.rest[0] == mark
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

// text and count take no empty value, so a field that is set already is one that was given twice.
func (p *plain) text(into *string) (closed bool) {
	if *into != "" || !p.take('"') {
		return false
	}
	*into, p.rest, closed = strings.Cut(p.rest, `"`)
	return closed && *into != "" && !strings.ContainsFunc(*into, func(r rune) bool { return r < ' ' || r == '\\' })
}

func (p *plain) count(into *int32) bool {
	end := strings.IndexFunc(p.skipSpace(), func(r rune) bool { return r < '0' || r > '9' })
	if *into != 0 || end <= 0 || p.rest[0] == '0' {
		return false
	}
	number, err := strconv.ParseInt(p.rest[:end], 10, 32)
	*into, p.rest = int32(number), p.rest[end:]
	return err == nil
}
