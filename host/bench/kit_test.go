package bench

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/host/bench/testdata/kit/easy/messages" // so that go.mod keeps easyjson
	"github.com/spanseal/spanseal/host/bench/testdata/kit/orders"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/sandbox"
)

func buildKitGuest(t testing.TB, name string, tags ...string) []byte {
	t.Helper()
	module, err := toolchain.Go{Tags: tags}.Build(t.Context(), "testdata/kit/"+name)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// loadKitGuest returns a way to call a guest in the sandbox.
func loadKitGuest(t testing.TB, module []byte, config map[string]string) func(sandbox.Call) abi.Result {
	t.Helper()
	plugin, err := newEngine(t, sandbox.Options{}).Load(t.Context(), module, sandbox.Config{Values: config})
	must.OK(t, err)
	return func(call sandbox.Call) abi.Result {
		result, err := plugin.Do(t.Context(), call)
		if result.Fault == nil {
			must.OK(t, err)
		}
		return result
	}
}

// kitOrder returns the shortest order of at least so many bytes, and its invoice.
func kitOrder(size int) (input []byte, invoice orders.Invoice) {
	order := orders.Order{Customer: "Müller and Daughters"}
	for i := 0; len(input) < size; i++ {
		for range 1 + i/8 {
			n := len(order.Lines)
			order.Lines = append(order.Lines, orders.Line{
				SKU: fmt.Sprintf("SKU-%05d", 37*n), Title: fmt.Sprintf("Archive box, acid-free, %d cm, with lid and label", 20+n),
				Quantity: 1 + n%7, Price: float64(399+113*n) / 100, Taxed: n%3 > 0, Tags: []string{"storage", "paper"},
			})
		}
		input, _ = json.Marshal(order)
	}
	return input, must.Get(orders.Bill(order))
}

// faultyOrders are not JSON, or do not fit an order.
var faultyOrders = []string{
	"{\"customer\":\"\xff\"}", `{"customer":"\ud83d"}`, "{\"customer\":\"a\nb\"}", `{"customer":"a"} x`, `{"customer":"a","customer":"b"}`,
	`{"other":[1,,2]}`, `{"other":"\x"}`, `{"lines":[{"quantity":01}]}`, `{"lines":[{"price":1.}]}`, `{"lines":[{"quantity":9223372036854775808}]}`,
}

// BenchmarkKit runs one handler behind each codec, taking turns so that all meet the
// same machine. Each call includes its reset. All but the last two copy their messages
// as the kit does, and the libraries have studied the types before the first call.
func BenchmarkKit(b *testing.B) {
	type contender struct {
		name, guest, tag string

		size    int
		call    func(sandbox.Call) abi.Result
		fuel    []uint64
		spent   []time.Duration
		refused int
	}
	contenders := []*contender{
		{name: "the kit", guest: "fast"},
		{name: "easyjson", guest: "easy"},
		{name: "go-json-experiment/json", guest: "experiment"},
		{name: "the kit, portable", guest: "fast", tag: "portable"},
		{name: "encoding/json, portable", guest: "plain"},
	}
	bill := func(c *contender, input []byte) abi.Result {
		return c.call(sandbox.Call{Function: "bill", Input: input})
	}
	for _, c := range contenders {
		module := buildKitGuest(b, c.guest, c.tag)
		c.size, c.call = len(module), loadKitGuest(b, module, nil)
		for _, size := range []int{64, 4 << 10, 1 << 20} {
			input, want := kitOrder(size)
			result := bill(c, input)
			var got orders.Invoice
			if err := json.Unmarshal(result.Output, &got); err != nil || !reflect.DeepEqual(got, want) {
				b.Fatalf("%s gave %.200s, %v", c.name, result.Output, result.Fault)
			}
			c.fuel = append(c.fuel, result.Fuel/uint64(len(input)))
		}
		for _, order := range faultyOrders {
			if bill(c, []byte(order)).Fault != nil {
				c.refused++
			}
		}
	}
	input, _ := kitOrder(4 << 10)
	for range 500 {
		for _, c := range contenders {
			c.spent = append(c.spent, timed(func() { bill(c, input) }))
		}
	}
	t := newTable(b, "codec\tmodule\tfuel a byte: 200 B\t4 kB\t1 MB\ttime: 4 kB\tover the kit's\tfaulty inputs refused")
	for _, c := range contenders {
		t.row("%s\t%.2f MB\t%d\t%d\t%d\t%v\t%.1f\t%d of %d", c.name, float64(c.size)/1e6, c.fuel[0], c.fuel[1], c.fuel[2],
			median(c.spent), ratio(median(c.spent), median(contenders[0].spent)), c.refused, len(faultyOrders))
	}
}
