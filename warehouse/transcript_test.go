package warehouse_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A transcript is a file of steps, each followed by what happened. Run the tests with -rewrite to record them anew.
//
//	reserve id=o1 ttl=10m      a verb, and the command's fields in snake case
//	MUG 2                      one line for each of its Lines: the fields in order, or by name
//	----
//	MUG@sz 2 available → reserved (reserve), 8 available
//	o1 is HELD: MUG@sz reserved=2
//
// Times are given as the distance from now (occur_time=-1h). "wait for=5m" moves the clock. Every step gets a request
// id of its own unless it says request=ID or request=none; key=WAREHOUSE and supplier=WAREHOUSE confine its caller.
// Each shop starts with sz (our own), ali (a supplier) and us (overseas), ranked in that order.
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		if strings.Contains(path, "rapid") {
			return
		}
		ledger := newShop(t)
		datadriven.RunTest(t, path, func(t *testing.T, step *datadriven.TestData) string {
			play, known := verbs[step.Cmd]
			require.True(t, known, "%s: no verb %q", step.Pos, step.Cmd)
			before := len(ledger.Movements)
			answer, err := play(t, ledger, step)
			var told []string
			for _, m := range ledger.Movements[before:] {
				told = append(told, fmt.Sprintf("%s@%s %d %s, %d available", m.SKU, m.Warehouse, m.Quantity,
					strings.ToLower(fmt.Sprintf("%s → %s (%s)", m.From, m.To, m.Cause)), m.AvailableAfter))
			}
			if err != nil {
				require.NotEmpty(t, warehouse.ReasonOf(err), "%s: %v", step.Pos, err)
				answer = fmt.Sprintf("%s: %v", warehouse.ReasonOf(err), err)
			}
			requireBalanced(t, ledger)
			return strings.Join(append(told, answer), "\n")
		})
	})
}

func newShop(t require.TestingT) *warehousetest.Ledger {
	ledger := warehousetest.New()
	for i, id := range []warehouse.Name{"sz", "ali", "us"} {
		_, err := warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.PutWarehouse{
			GetWarehouse: warehouse.GetWarehouse{ID: id},
			WarehouseSettings: warehouse.WarehouseSettings{
				Kind: []warehouse.Kind{warehouse.SelfRun, warehouse.Supplier, warehouse.Overseas}[i], Priority: int64(i + 1), Country: []string{"CN", "CN", "US"}[i],
			},
		})
		require.NoError(t, err)
	}
	return ledger
}

type verb func(*testing.T, *warehousetest.Ledger, *datadriven.TestData) (string, error)

// verbs holds the steps that transcripts can take. A feature adds its own with command and query.
var verbs = map[string]verb{
	"wait": func(t *testing.T, ledger *warehousetest.Ledger, step *datadriven.TestData) (string, error) {
		var pause struct{ For time.Duration }
		fill(t, ledger, step, &pause)
		ledger.Now = ledger.Now.Add(pause.For)
		return "ok", nil
	},
}

// command adds a verb for the command that blank is, or points to, a zero value of.
func command[A any](name string, blank warehouse.Command[A], tell func(A) string) {
	verbs[name] = func(t *testing.T, ledger *warehousetest.Ledger, step *datadriven.TestData) (string, error) {
		filled := reflect.New(reflect.Indirect(reflect.ValueOf(blank)).Type()).Interface()
		answer, err := warehousetest.Run(ledger, fill(t, ledger, step, filled), filled.(warehouse.Command[A]))
		if err != nil {
			return "", err
		}
		return tell(answer), nil
	}
}

// query is command for a query.
func query[A any](name string, blank warehouse.Query[A], tell func(A) string) {
	verbs[name] = func(t *testing.T, ledger *warehousetest.Ledger, step *datadriven.TestData) (string, error) {
		filled := reflect.New(reflect.TypeOf(blank)).Interface()
		answer, err := warehouse.Ask(ledger, ledger.Now, fill(t, ledger, step, filled).Caller, filled.(warehouse.Query[A]))
		if err != nil {
			return "", err
		}
		return tell(answer), nil
	}
}

func ok[A any](A) string { return "ok" }

// fill sets a command's fields from a step, and returns its envelope.
func fill(t *testing.T, ledger *warehousetest.Ledger, step *datadriven.TestData, command any) warehouse.Envelope {
	envelope := warehouse.Envelope{Caller: warehouse.Caller{Name: "test"}, RequestID: warehouse.ID(step.Pos[strings.LastIndex(step.Pos, ":"):])}
	target, list := reflect.ValueOf(command).Elem(), "lines"
	for _, argument := range step.CmdArgs {
		text := strings.Join(argument.Vals, ",")
		switch argument.Key {
		case "request":
			envelope.RequestID = warehouse.ID(strings.TrimPrefix(text, "none"))
		case "key", "supplier":
			envelope.Caller.Warehouse, envelope.Caller.Outsider = warehouse.Name(text), argument.Key == "supplier"
		case "dry_run":
			envelope.DryRun = true
		case "list":
			list = text
		default:
			set(t, ledger, fieldOf(t, target, argument.Key), text)
		}
	}
	for line := range strings.Lines(step.Input) {
		lines := fieldOf(t, target, list)
		entry := reflect.New(lines.Type().Elem()).Elem()
		inOrder := slices.DeleteFunc(reflect.VisibleFields(entry.Type()), func(f reflect.StructField) bool { return f.Anonymous })
		for i, word := range strings.Fields(line) {
			if name, text, named := strings.Cut(word, "="); named {
				set(t, ledger, fieldOf(t, entry, name), text)
			} else {
				set(t, ledger, entry.FieldByIndex(inOrder[i].Index), word)
			}
		}
		lines.Set(reflect.Append(lines, entry))
	}
	return envelope
}

func fieldOf(t *testing.T, target reflect.Value, name string) reflect.Value {
	field := target.FieldByNameFunc(func(candidate string) bool { return strings.EqualFold(candidate, strings.ReplaceAll(name, "_", "")) })
	require.True(t, field.IsValid(), "%v has no field %s", target.Type(), name)
	return field
}

func set(t *testing.T, ledger *warehousetest.Ledger, field reflect.Value, text string) {
	switch field.Interface().(type) {
	case time.Duration, warehouse.Time:
		distance, err := time.ParseDuration(text)
		require.NoError(t, err)
		if field.SetInt(int64(distance)); field.Type() == reflect.TypeFor[warehouse.Time]() {
			field.SetInt(int64(ledger.Now.Add(distance)))
		}
		return
	}
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		set(t, ledger, field.Elem(), text)
	case reflect.Slice:
		for part := range strings.SplitSeq(text, ",") {
			field.Set(reflect.Append(field, reflect.Zero(field.Type().Elem())))
			set(t, ledger, field.Index(field.Len()-1), part)
		}
	case reflect.String:
		if unquoted, err := strconv.Unquote(text); err == nil {
			text = unquoted
		}
		field.SetString(text)
	case reflect.Bool:
		field.SetBool(text != "false")
	default:
		require.NoError(t, json.Unmarshal([]byte(text), field.Addr().Interface()))
	}
}

// figures lists the names and values in turn, leaving out zeros.
func figures(pairs ...any) string {
	var told []string
	for i := 0; i < len(pairs); i += 2 {
		if !reflect.ValueOf(pairs[i+1]).IsZero() {
			told = append(told, fmt.Sprintf("%s=%v", pairs[i], pairs[i+1]))
		}
	}
	return strings.Join(told, " ")
}
