package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/bench/testdata/kit/orders"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
)

const mcpTool = "orders_bill"

// mcpPeer is the official client, on the system's pipes to a server.
type mcpPeer struct {
	*sdk.ClientSession
	b *testing.B
}

func newMCPPeer(b *testing.B, serve func(in, out *os.File)) mcpPeer {
	requests, send, err := os.Pipe()
	must.OK(b, err)
	receive, replies, err := os.Pipe()
	must.OK(b, err)
	go func() {
		serve(requests, replies)
		replies.Close()
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(b.Context(), &sdk.IOTransport{Reader: receive, Writer: send}, nil)
	must.OK(b, err)
	b.Cleanup(func() { session.Close() })
	return mcpPeer{session, b}
}

func (p mcpPeer) call(tool string, input json.RawMessage) *sdk.CallToolResult {
	result, err := p.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: input})
	if must.OK(p.b, err); result.IsError {
		p.b.Fatalf("%+v", result.Content[0])
	}
	return result
}

// nativeMCP serves the handler as the SDK recommends, with both schemas
// checked, or else bare, with neither.
func nativeMCP(b *testing.B, bare bool) mcpPeer {
	server := sdk.NewServer(&sdk.Implementation{Name: "native"}, nil)
	if bare {
		server.AddTool(&sdk.Tool{Name: mcpTool, InputSchema: abi.JSON(`{"type":"object"}`)}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var order orders.Order
			if err := json.Unmarshal(request.Params.Arguments, &order); err != nil {
				return nil, err
			}
			invoice, _ := orders.Bill(order)
			text, err := json.Marshal(invoice)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text)}, err
		})
	} else {
		sdk.AddTool(server, &sdk.Tool{Name: mcpTool}, func(_ context.Context, _ *sdk.CallToolRequest, order orders.Order) (*sdk.CallToolResult, orders.Invoice, error) {
			invoice, err := orders.Bill(order)
			return nil, invoice, err
		})
	}
	return newMCPPeer(b, func(in, out *os.File) {
		_ = server.Run(context.Background(), &sdk.IOTransport{Reader: in, Writer: out})
	})
}

// pluginMCP serves the handler as a module with the native tool's schemas, and
// keeps its runs under parent.
func pluginMCP(b *testing.B, module []byte, native *sdk.Tool, parent string) mcpPeer {
	dir, err := os.MkdirTemp(parent, "spanseal-bench")
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { os.RemoveAll(dir) })
	description, err := json.Marshal(map[string]any{"abi": 1, "name": "orders", "version": "1", "functions": []any{
		map[string]any{"name": "bill", "kind": "tool", "input": native.InputSchema, "output": native.OutputSchema},
	}})
	must.OK(b, err)
	for name, content := range map[string][]byte{
		"orders.wasm": module, "orders.json": description, "spanseal.yaml": []byte("plugins: {orders: {path: orders.wasm, description: orders.json}}"),
	} {
		must.OK(b, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	h, err := host.Open(host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: b.TempDir()})
	must.OK(b, err)
	server, err := mcp.New(b.Context(), h, mcp.Options{})
	must.OK(b, err)
	b.Cleanup(func() { server.Close(); h.Close() })
	return newMCPPeer(b, func(in, out *os.File) { _ = server.Serve(context.Background(), in, out) })
}

// BenchmarkMCP gives the median time of a call to one handler, as a native tool
// and as a plugin on the record. The contenders take turns, a conversation at a
// time. "plugin" keeps its journal in memory (Linux's /dev/shm), "sync" is what
// a disk adds, and "seal" is a call's share of finishing the run.
func BenchmarkMCP(b *testing.B) {
	const callsInARun = 100
	t := newTable(b, "input\tnative\tbare\tplugin\tover native (target 2)\tover bare\tsync\tseal")
	module, native := buildKitGuest(b, "fast"), nativeMCP(b, false)
	listed, err := native.ListTools(b.Context(), nil)
	must.OK(b, err)
	inMemory, onDisk := pluginMCP(b, module, listed.Tools[0], "/dev/shm"), pluginMCP(b, module, listed.Tools[0], "")
	peers := []mcpPeer{native, nativeMCP(b, true), inMemory, onDisk}
	for _, size := range []struct{ bytes, runs int }{{64, 10}, {4 << 10, 5}, {64 << 10, 1}} {
		input, _ := kitOrder(size.bytes)
		for _, peer := range peers {
			if got, want := peer.call(mcpTool, input).StructuredContent, native.call(mcpTool, input).StructuredContent; fmt.Sprint(got) != fmt.Sprint(want) {
				b.Fatalf("got %.200v, want %.200v", got, want)
			}
		}
		spent, seals := make([][]time.Duration, len(peers)), []time.Duration{}
		for range size.runs {
			for i, peer := range peers {
				spent[i] = append(spent[i], times(callsInARun, func() time.Duration { return timed(func() { peer.call(mcpTool, input) }) })...)
			}
			seals = append(seals, timed(func() { inMemory.call("finish", []byte("{}")) })/callsInARun)
			onDisk.call("finish", []byte("{}"))
		}
		checked, bare, plugin := median(spent[0]), median(spent[1]), median(spent[2])
		t.row("%d B\t%v\t%v\t%v\t%.2f\t%.2f\t%v\t%v", len(input), checked, bare, plugin, ratio(plugin, checked), ratio(plugin, bare), median(spent[3])-plugin, median(seals))
	}
}
