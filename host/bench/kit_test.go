package bench

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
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
func kitOrder(size int) (input, output []byte) {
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
	invoice, _ := orders.Bill(order)
	output, _ = json.Marshal(invoice)
	return input, output
}

// BenchmarkKit runs one handler behind the kit and behind encoding/json, taking
// turns so that both meet the same machine. Each call includes its reset.
func BenchmarkKit(b *testing.B) {
	contenders := []struct {
		name string
		call func(sandbox.Call) abi.Result
	}{
		{"plain", loadKitGuest(b, buildKitGuest(b, "plain"), nil)},
		{"portable", loadKitGuest(b, buildKitGuest(b, "fast", "portable"), nil)},
		{"kit", loadKitGuest(b, buildKitGuest(b, "fast"), nil)},
	}
	t := newTable(b, "input\tencoding/json\tkit, portable\tkit\tratio\tratio of fuel\ttarget")
	for _, size := range []struct {
		bytes, turns int
		target       string
	}{{64, 1000, ""}, {4 << 10, 500, "4"}, {1 << 20, 3, ""}} {
		input, want := kitOrder(size.bytes)
		spent, fuel := make([][]time.Duration, len(contenders)), make([]float64, len(contenders))
		for range size.turns {
			for i, contender := range contenders {
				var result abi.Result
				spent[i] = append(spent[i], timed(func() { result = contender.call(sandbox.Call{Function: "bill", Input: input}) }))
				if fuel[i] = float64(result.Fuel); string(result.Output) != string(want) {
					b.Fatalf("%s gave %.200s, %v", contender.name, result.Output, result.Fault)
				}
			}
		}
		plain, kit := median(spent[0]), median(spent[2])
		t.row("%d B\t%v\t%v\t%v\t%.1f\t%.1f\t%s", len(input), plain, median(spent[1]), kit, ratio(plain, kit), fuel[0]/fuel[2], size.target)
	}
}
