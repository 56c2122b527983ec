package console

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const shownDifferences = 100

func statementPage(v *visit) page {
	month, place := cmp.Or(v.query("month"), time.Now().In(v.zone).Format("2006-01")), v.query("warehouse")
	s := get(v, v.statements().GetStatement, &pb.GetStatementRequest{Month: month, Warehouse: place, PageSize: pageSize, PageToken: v.query("page")})
	labels := []phrase{"SKU", "Opening", "Purchased", "Cost of sales", "Adjusted", "Transferred", "Closing"}
	places := placesOf(append(s.GetLines(), s.GetTotal()))
	aligned := func(value string) cell { return moneyTo(places, value) }
	amounts := func(l *pb.StatementLine, show func(string) cell) []cell {
		both := func(value string, units int32) cell {
			return show(cmp.Or(value, "0")).over(v.units(units)).toned(faint, strings.Trim(value, "0.") == "")
		}
		return []cell{
			both(l.GetOpeningValue(), l.GetOpeningQuantity()), both(l.GetPurchasedValue(), l.GetPurchasedQuantity()), both(l.GetCostOfSales(), l.GetSoldQuantity()),
			both(l.GetAdjustedValue(), l.GetAdjustedQuantity()), both(l.GetTransferredValue(), l.GetTransferredQuantity()), both(l.GetClosingValue(), l.GetClosingQuantity()),
		}
	}
	p := page{
		Section: "month-end", Title: v.say("Month end"), Subtitle: v.say("In %s, by the months of %s", v.shop.GetCurrency(), v.shop.GetTimeZone()),
		Filters: []field{{Name: "month", Label: "Month", Type: "month", Value: month}, v.warehouseFilter(v.warehouses())},
	}
	if v.query("page") == "" {
		var totals []fact
		for i, amount := range amounts(s.GetTotal(), roundedMoney) {
			totals = append(totals, fact{labels[i+1], amount})
		}
		p.Blocks = []block{{Figures: totals}, {Title: "Compare with finance", Form: &form{Path: address("compare"), Submit: "Compare", Upload: true, Fields: []field{
			hidden("month", month), hidden("warehouse", place), file("Finance's figures per SKU, as CSV or Excel").half(), encodingChoice("encoding"),
		}}}}
	}
	state := mark("Still running", warning)
	if s.GetClosed() {
		state = mark("Final", good)
	}
	for _, format := range []string{"xlsx", "csv"} {
		state.Marks = append(state.Marks, cell{
			Text: v.say("Download %s", strings.ToUpper(format)), Link: address("statement-file", "month", month, "warehouse", place, "format", format), Button: true,
		})
	}
	p.Blocks = append(p.Blocks, block{Title: "By SKU", More: state, Table: v.paged(tableOf(s.GetLines(), "Nothing was on the books in this month.", labels,
		func(l *pb.StatementLine) []cell {
			name := link("sku", l.GetSku())
			if l.GetUncostedQuantity() > 0 || l.GetUncostedSoldQuantity() > 0 {
				name.Marks = []cell{mark("Units without a cost", warning)}
			}
			return append([]cell{name}, amounts(l, aligned)...)
		}), s.GetNextPageToken())})
	return p
}

// placesOf is how many decimal places line up all the amounts of a statement.
func placesOf(lines []*pb.StatementLine) int {
	places := 2
	for _, l := range lines {
		for _, amount := range []string{l.GetOpeningValue(), l.GetPurchasedValue(), l.GetCostOfSales(), l.GetAdjustedValue(), l.GetTransferredValue(), l.GetClosingValue()} {
			_, fraction, _ := strings.Cut(amount, ".")
			places = max(places, len(fraction))
		}
	}
	return places
}

func (v *visit) units(n int32) string {
	if n == 1 || n == -1 {
		return v.say("%d unit", n)
	}
	return v.say("%d units", n)
}

func (v *visit) downloadStatement() {
	request := &pb.ExportStatementRequest{Month: v.query("month"), Warehouse: v.query("warehouse"), Format: cmp.Or(v.query("format"), "csv")}
	stream, err := v.statements().ExportStatement(v.ctx, request)
	download(v, stream, err, func(part *pb.ExportStatementResponse) (string, []byte) {
		return "statement-" + request.GetMonth() + "." + request.GetFormat(), part.GetData()
	})
}

func (v *visit) compareStatement(content io.Reader, _ string) {
	request := &pb.CompareStatementRequest{}
	if v.err = v.fill(request, v.r.PostForm); v.err != nil {
		v.refuse(v.err)
		return
	}
	var found *pb.StatementComparison
	stream, err := v.statements().CompareStatement(v.ctx)
	if err == nil {
		err = send(stream.Send, request, content, func(part []byte) *pb.CompareStatementRequest { return &pb.CompareStatementRequest{Data: part} })
	}
	if err == nil {
		found, err = stream.CloseAndRecv()
	}
	if err != nil {
		v.refuse(err)
		return
	}
	verdict := block{Title: "The figures agree", Tone: good, Note: v.say("SKUs compared: %d. Differing: %d.", found.GetCompared(), found.GetDiffering()), Facts: v.warnings(found.GetWarnings())}
	if !found.GetAgrees() {
		verdict.Title, verdict.Tone, verdict.Table = "The figures differ", warning, v.differencesTable(found.GetDifferences())
	}
	write(v, http.StatusOK, "outcome", outcome{Blocks: []block{verdict}})
}

var figureLabels = map[string]phrase{
	"opening_quantity": "Opening units", "opening_value": "Opening", "purchased_quantity": "Purchased units", "purchased_value": "Purchased",
	"sold_quantity": "Sold units", "cost_of_sales": "Cost of sales", "adjusted_quantity": "Adjusted units", "adjusted_value": "Adjusted",
	"closing_quantity": "Closing units", "closing_value": "Closing",
}

func (v *visit) differencesTable(differences []*pb.StatementDifference) *table {
	var rows [][]cell
	for _, d := range differences[:min(len(differences), shownDifferences)] {
		name := link("sku", d.GetSku())
		if !d.GetInBooks() {
			name = cell{Text: d.GetSku(), Marks: []cell{mark("Not in the books", warning)}}
		} else if d.GetRow() == 0 {
			name.Marks = []cell{mark("Not in the file", warning)}
		}
		entries := each(d.GetEntries(), func(e *pb.BookEntry) string {
			cause := v.translate(wordFor(e.GetCause()))
			if e.GetSequence() != 0 && documents[pb.Movement_Cause(pb.Movement_Cause_value[e.GetCause()])] == "" {
				// Its reference is an id that means nothing to a person.
				return cause
			}
			return strings.TrimSpace(cause + " " + e.GetReference())
		})
		// A transfer has an entry at each end.
		behind := summary(v, slices.Compact(entries), func(entry string) string { return entry })
		for _, f := range d.GetFigures() {
			show := money
			if strings.HasSuffix(f.GetFigure(), "_quantity") {
				show = func(units string) cell { return cell{Text: units, Number: true} }
			}
			figure := cell{Label: cmp.Or(figureLabels[f.GetFigure()], phrase(f.GetFigure())), Unwrap: true}
			rows = append(rows, []cell{name, figure, show(f.GetBooks()), show(f.GetFinance()), show(f.GetDifference()).toned(bad, true), behind})
		}
	}
	return tableOf(rows, "", []phrase{"SKU", "Figure", "Our books", "Finance", "Difference", "Entries behind it"}, func(row []cell) []cell { return row })
}
