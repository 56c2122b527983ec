package console

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const shownChanges = 100

func importPage(v *visit) page {
	warehouses, first := v.warehouses(), ""
	if len(warehouses) == 1 {
		first = warehouses[0].GetId()
	}
	reports := get(v, pb.NewReportServiceClient(v.conn).ListReports, &pb.ListReportsRequest{PageSize: recentRows, PageToken: v.query("page")})
	history := tableOf(reports.GetReports(), "No reports yet.", []phrase{"When", "Warehouse", "File", "Counted at", "Changed", "Unchanged", "Skipped"}, func(r *pb.Report) []cell {
		source := text(r.GetSource())
		if !r.GetFinished() {
			source.Marks = []cell{mark("Unfinished", warning)}
		}
		return []cell{
			v.when(r.GetCreateTime()).over(r.GetActor()), text(r.GetWarehouse()), source, v.when(r.GetAsOf()), number(r.GetChanged()), number(r.GetUnchanged()),
			number(r.GetOutdated() + r.GetUnknownCount()),
		}
	})
	return page{Section: "import", Title: v.say("Import"), Blocks: []block{
		{Form: &form{Path: address("import"), Submit: "Preview", Upload: true, Eager: true, Fields: []field{
			file("Drop a CSV, TSV or Excel file here, or choose one"),
			choice("catalogue", "It lists", "", option{Label: "Stock"}, option{Value: "true", Label: "SKUs with names, costs and barcodes"}),
			warehouseChoice("warehouse", "Warehouse", first, warehouses).or("As the file's rows say"),
			v.now("as_of", "Counted at").hint("What has moved since then is kept."), encodingChoice("settings.encoding"),
			checkbox("complete", "Count what the file leaves out as 0", false), checkbox("skip_unknown", "Skip unknown SKUs instead of creating them", false),
		}}},
		{Title: "Latest reports", Table: v.paged(history, reports.GetNextPageToken())},
	}}
}

// importFile previews a file or applies it. The browser sends the file each time, so no node has to keep it.
func (v *visit) importFile(content io.Reader, name string) {
	inputs := v.r.PostForm
	if inputs.Get("read") != name {
		// These were chosen for another file.
		for _, f := range v.mapping(nil, []string{""}, false) {
			inputs.Del(f.Name)
		}
	}
	options := &pb.ImportOptions{}
	var result *pb.ImportResult
	err := v.fill(options, inputs)
	if err == nil {
		if options.Name, options.DryRun = name, inputs.Get("apply") == ""; options.GetDryRun() {
			options.RequestId = ""
		}
		if at, valid := v.parseTime(options.GetAsOf()); valid {
			options.AsOf = at.Format(time.RFC3339)
		}
		if options.GetCatalogue() {
			options = &pb.ImportOptions{Catalogue: true, Name: name, DryRun: options.GetDryRun(), RequestId: options.GetRequestId(), Settings: options.GetSettings()}
		}
		result, err = v.runImport(options, content)
	}
	answer, header := outcome{Apply: err == nil && result.GetDryRun(), Finished: err == nil && !result.GetDryRun()}, result.GetReading().GetHeader()
	if err != nil {
		answer.Problem, header = v.problemOf(err), inputs["header"]
		// Without a header in the refusal, the one from the last preview stands.
		_ = json.Unmarshal([]byte(pb.ErrorInfo(err).GetMetadata()["header"]), &header)
	} else {
		answer.Blocks = v.importBlocks(result)
	}
	if !answer.Finished && !options.GetCatalogue() {
		suspicious := options.GetForce() || pb.ErrorInfo(err).GetReason() == "SUSPICIOUS_REPORT"
		answer.Fields = append(v.mapping(inputs, header, suspicious), hidden("read", name))
	}
	write(v, http.StatusOK, "outcome", answer)
}

// runImport writes each piece of progress as a comment, which the page's script reads while the answer is arriving.
func (v *visit) runImport(options *pb.ImportOptions, content io.Reader) (result *pb.ImportResult, err error) {
	ctx := v.ctx
	if !options.GetDryRun() {
		// Closing the tab must not leave a file half applied.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := pb.NewFileServiceClient(v.conn).ImportFile(ctx)
	if err != nil {
		return nil, err
	}
	part := func(bytes []byte) *pb.ImportFileRequest { return &pb.ImportFileRequest{Content: bytes} }
	if err := send(stream.Send, &pb.ImportFileRequest{Options: options}, content, part); err != nil {
		return nil, err
	}
	_ = stream.CloseSend()
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.Header().Set("X-Accel-Buffering", "no")
	for control := http.NewResponseController(v.w); ; {
		news, err := stream.Recv()
		if err != nil || news.GetResult() != nil {
			return news.GetResult(), err
		}
		progress := news.GetProgress()
		_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
		_, _ = fmt.Fprintf(v.w, "<!--%d/%d %s-->", progress.GetDone(), progress.GetTotal(), v.translate(word(progress.GetStage()).Label))
		_ = control.Flush()
	}
}

// mapping lets the operator say which column is which, and remembers the header for the next answer.
func (v *visit) mapping(inputs url.Values, header []string, suspicious bool) (fields []field) {
	typed := func(name string, label phrase, options ...option) field {
		return choice(name, label, inputs.Get(name), options...).or("As recognised")
	}
	var columns []option
	for _, name := range header {
		if fields = append(fields, hidden("header", name)); name != "" {
			columns = append(columns, option{Value: name, Text: name})
		}
	}
	if len(header) > 0 {
		fields = append(fields,
			typed("settings.sku_column", "Column of SKUs", columns...), typed("settings.quantity_column", "Column of quantities", columns...),
			typed("settings.unit_cost_column", "Column of unit costs", columns...),
		)
	}
	fields = append(fields,
		typed("settings.warehouse_column", "Column of warehouses", append([]option{{Value: "-", Label: "None"}}, columns...)...),
		typed("settings.decimal_mark", "Numbers", option{Value: ".", Text: "1,234.50"}, option{Value: ",", Text: "1.234,50"}),
		input("settings.sheet", "Sheet", inputs.Get("settings.sheet")).half(), input("settings.layout", "Layout", inputs.Get("settings.layout")).half(),
		checkbox("remember", "Remember this for the warehouse", inputs.Has("remember")),
	)
	if suspicious || inputs == nil {
		fields = append(fields, checkbox("force", "I have checked: it really empties most of the warehouse", inputs.Has("force")))
	}
	return fields
}

var columnLabels = map[string]phrase{
	"sku": "Column of SKUs", "quantity": "Column of quantities", "warehouse": "Column of warehouses", "unit_cost": "Column of unit costs",
	"name": "Name", "aliases": "Aliases",
}

func (v *visit) importBlocks(result *pb.ImportResult) []block {
	reading := result.GetReading()
	read := []fact{{"Format", text(strings.TrimSpace(strings.ToUpper(reading.GetFormat()) + " " + reading.GetLayout()))}, {"Sheet", text(reading.GetSheet())}}
	for _, c := range reading.GetColumns() {
		read = append(read, fact{cmp.Or(columnLabels[c.GetField()], phrase(c.GetField())), text(c.GetHeader())})
	}
	skipped := reading.GetBlankSkus() + reading.GetBlankQuantities() + reading.GetTotals()
	read = append(read, fact{"Rows", text(v.say("%d below the header in row %d, with %d blanks or totals skipped", reading.GetRows(), reading.GetHeaderRow(), skipped))})
	blocks, effect := []block{{Title: "How it was read", Facts: facts(append(read, v.warnings(reading.GetWarnings())...)...)}}, block{Title: "What would change"}
	if !result.GetDryRun() {
		blocks, effect = nil, block{Title: "Imported", Tone: good}
	}
	if c := result.GetCatalogue(); c != nil {
		effect.Figures = []fact{{"New", number(c.GetCreated())}, {"Changed", number(c.GetChanged())}, {"Unchanged", number(c.GetUnchanged())}}
		blocks = append(blocks, effect)
	}
	for _, r := range result.GetReports() {
		blocks = append(blocks, v.effectOf(r, effect))
	}
	return blocks
}

// effectOf fills a block with what a report changes in its warehouse.
func (v *visit) effectOf(r *pb.ReportResult, b block) block {
	b.More = text(r.GetWarehouse())
	b.Figures = []fact{{"Changed", number(r.GetChanged())}, {"Unchanged", number(r.GetUnchanged())}, {"Have a later report", number(r.GetOutdated())}, {"Unknown", number(r.GetUnknownCount())}}
	b.Facts = facts(fact{"Unknown", summary(v, r.GetUnknown(), func(code string) string { return code })})
	if changes := r.GetChanges(); len(changes) > 0 {
		b.Table = tableOf(changes[:min(len(changes), shownChanges)], "", []phrase{"SKU", "Available before", "Available after", "Change"}, func(c *pb.ReportChange) []cell {
			return []cell{text(c.GetSku()), number(c.GetBefore()), number(c.GetAfter()), change(int64(c.GetAfter()) - int64(c.GetBefore()))}
		})
	}
	if b.Table != nil {
		b.Note = v.say("Available leaves out what orders hold.")
	}
	if r.GetChanged() > shownChanges {
		b.Note += " " + v.say("The first %d changes are listed.", shownChanges)
	}
	return b
}
