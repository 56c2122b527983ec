package console

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// problem explains a refusal. The API's own words are English, so the headline says in the operator's language what
// kind of thing to change.
type problem struct {
	Headline phrase
	// Detail is in English, and Lines are in the operator's language.
	Detail string
	Lines  []string
	// Field is the name of the input that the refusal begins with, if it does. One in a row reads lines[0].sku.
	Field  string
	status int
}

var headlines = map[string]phrase{
	"INVALID":            "Check what you entered.",
	"TOO_LARGE":          "That is more than one step may hold. Split it.",
	"ID_REUSED":          "This was already submitted with other values. Reload the page, or choose another id.",
	"FORBIDDEN":          "Your key may not do this.",
	"NOT_FOUND":          "That was not found. Check the spelling.",
	"INSUFFICIENT_STOCK": "There is not enough stock.",
	"QUANTITY_EXCEEDED":  "The quantity is more than is open.",
	"WRONG_STATE":        "This cannot be done in the present state.",
	"SUSPICIOUS_REPORT":  "This would change suspiciously much. Check the file.",
	"SALE_NOT_OPEN":      "The sale is not open.",
	"SOLD_OUT":           "The sale is sold out.",
	"BUYER_LIMIT":        "The buyer has reached the limit.",
	"VERSION_CONFLICT":   "This has changed since the page was opened. Reload it and look again.",
	"RATE_LIMITED":       "Too many calls. Wait a moment and try again.",
}

// ownRefusal is one that the console makes, already in the operator's language.
type ownRefusal struct {
	code        codes.Code
	text, field string
}

func (r ownRefusal) Error() string { return r.text }

func (v *visit) refusal(code codes.Code, text phrase) error { return ownRefusal{code, v.say(text), ""} }

func (v *visit) invalid(text phrase) error { return v.refusal(codes.InvalidArgument, text) }

func (v *visit) invalidField(name string, text phrase, typed string) error {
	return ownRefusal{codes.InvalidArgument, v.say(text, typed), name}
}

var (
	leadingField = regexp.MustCompile(`^[a-z_]+(?:\[\d+\]\.[a-z_]+)?`)
	// Quoted text is matched so that it can be left as the user wrote it.
	quoteOrFlag = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(?:pass |add )?--[a-z-]+(?:=-)?|[a-z]+_[a-z_]+`)
)

// flagLabels names the input that stands for each flag of the command line, in which the API words its advice on files.
var flagLabels = map[string]phrase{
	"warehouse": "Warehouse", "sheet": "Sheet", "layout": "Layout", "encoding": "Encoding", "decimal-mark": "Numbers", "as-of": "Counted at",
	"sku-column": "Column of SKUs", "quantity-column": "Column of quantities", "warehouse-column": "Column of warehouses",
	"complete": "Count what the file leaves out as 0", "remember": "Remember this for the warehouse",
}

// fieldLabels names the inputs whose labels could not be guessed from the API's names for them.
var fieldLabels = map[string]phrase{"allow_excess": "Accept more than is owed", "start_time": "Opens", "end_time": "Closes"}

// reword points advice at the inputs of a form.
func (v *visit) reword(advice string) string {
	return quoteOrFlag.ReplaceAllStringFunc(advice, func(found string) string {
		if label := fieldLabels[found]; label != "" {
			return "“" + v.translate(label) + "”"
		}
		verb, flag, _ := strings.Cut(found, "--")
		flag, off := strings.CutSuffix(flag, "=-")
		if flagLabels[flag] == "" {
			return found
		}
		label := "“" + v.translate(flagLabels[flag]) + "”"
		if off {
			label += " to “" + v.translate("None") + "”"
		}
		if verb != "" {
			return "set " + label
		}
		return label
	})
}

func (v *visit) problemOf(err error) *problem {
	if own, is := errors.AsType[ownRefusal](err); is {
		return &problem{Headline: phrase(own.text), Field: own.field, status: runtime.HTTPStatusFromCode(own.code)}
	}
	refusal := status.Convert(err)
	if refusal.Code() == codes.Unauthenticated {
		return &problem{Headline: "You are signed out. Sign in on another tab, then submit this again.", status: http.StatusUnauthorized}
	}
	p := &problem{
		Headline: cmp.Or(headlines[pb.ErrorInfo(err).GetReason()], "The service could not do this just now. It is safe to try again."),
		Detail:   v.reword(refusal.Message()), Field: leadingField.FindString(refusal.Message()), status: runtime.HTTPStatusFromCode(refusal.Code()),
	}
	if retold := v.retell(refusal.Message()); retold != refusal.Message() {
		p.Detail, p.Lines = "", []string{retold}
	}
	for _, detail := range refusal.Details() {
		if shortages, are := detail.(*pb.Shortages); are {
			p.Detail, p.Lines = "", each(shortages.GetLines(), func(s *pb.Shortage) string {
				return v.say("%s: %d wanted, %d to be had", s.GetSku(), s.GetWanted(), s.GetHave())
			})
		}
	}
	return p
}

// refuse answers a form.
func (v *visit) refuse(err error) {
	p := v.problemOf(err)
	write(v, p.status, "problem", p)
}
