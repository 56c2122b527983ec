package console

import (
	"regexp"
	"slices"
	"strings"
)

const notOnInbound phrase = "inbound %s does not list %s: check the item and the reference"

// sentences are those of the API that an operator meets daily. The API has no codes for them, so they are known by their words.
var sentences = []phrase{
	"%s in %s: orders hold %s, and %s of them are not there",
	"%s in %s: reports have found %s while %s are in transit: receive the inbound that brought them",
	"inbound %s was due in %s at %s, and still owes %s: receive or close it",
	"%s has sent no report since %s, which is more than %s ago: it sells nothing until it does",
	"%s is %s short in %s",
	"no shop is set to send the steps to",
	"the order is paid, and its amount is unknown",
	"its amount of %s is above the limit of %s for automatic refunds",
	"part of the order has been picked, shipped or released, so the refund is not simply its amount",
	"the last hour has had its %s automatic refunds",
	"units of the order were shipped while it was being cancelled",
	"left to the person who approved it, since no shop is set",
	"the shop accepted it",
	"%s units went back to available",
	"code %s is no SKU or alias in warehouse %s: add it to its SKU as an alias",
	"inbound %s is bound for warehouse %s, not %s: check the reference",
	notOnInbound,
	"there is no inbound %s: check the spelling, or create it first",
	`row %s: no warehouse is named: pass --warehouse, or fill in a column "warehouse"`,
	"report",
	"already counted by a report",
}

var sentencePatterns = each(sentences, func(p phrase) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(string(p)), "%s", "(.+)") + "$")
})

// isSentence says whether what the API said is a certain one of the sentences.
func isSentence(said string, sentence phrase) bool {
	return sentencePatterns[slices.Index(sentences, sentence)].MatchString(said)
}

// retell translates what the API said if it is one of the sentences, and otherwise leaves it.
func (l language) retell(said string) string {
	for i, pattern := range sentencePatterns {
		if found := pattern.FindStringSubmatch(said); found != nil {
			return l.say(sentences[i], each(found[1:], func(value string) any { return value })...)
		}
	}
	return said
}
