package report_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/report"
)

const handbook = "../../examples/handbook"

func TestMain(m *testing.M) { testkit.RunWithCache(m) }

func TestTestdataIsAssembled(t *testing.T) { testkit.CheckAssembled(t, "testdata") }

// office makes runs in a project that has the test modules as plugins, and a
// web server that http may reach.
type office struct {
	testing.TB
	host     *host.Host
	dir, url string
	// moves are the reasoner's, one for each round.
	moves []move
}

type move func(abi.ReasonInput) abi.ReasonOutput

func newOffice(t testing.TB, page string) *office {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(page)) }))
	t.Cleanup(server.Close)
	o := &office{TB: t, dir: t.TempDir(), url: server.URL}
	logger, err := os.ReadFile("testdata/log.wasm")
	o.ok(err)
	_, port, _ := strings.Cut(server.Listener.Addr().String(), ":")
	for name, content := range map[string][]byte{
		"log.wasm": logger, "echo.wasm": testkit.Module(t, "echo"), "fail.wasm": testkit.Module(t, "fail"), "http.wasm": testkit.Module(t, "http"),
		"spanseal.yaml": []byte(`plugins: {log: {path: log.wasm}, echo: {path: echo.wasm}, fail: {path: fail.wasm},
  http: {path: http.wasm, grants: {http: [{host: 127.0.0.1, ports: [` + port + `]}]}}}`),
	} {
		o.ok(os.WriteFile(filepath.Join(o.dir, name), content, 0o600))
	}
	o.host, err = host.Open(host.Options{ArtifactsDir: filepath.Join(o.dir, "artifacts"), ProjectDir: o.dir, Inject: []host.Injected{{
		Description: abi.Description{Name: "analyst", Version: "1.0", Functions: []abi.Function{{Name: "reason", Kind: abi.KindReasoner}}},
		Handlers: map[string]host.Handler{"reason": host.Typed(func(_ context.Context, in abi.ReasonInput) (abi.ReasonOutput, error) {
			return o.moves[in.Round](in), nil
		})},
	}}})
	o.ok(err)
	t.Cleanup(func() { o.ok(o.host.Close()) })
	return o
}

// reopen lets go of the documents that the host has read.
func (o *office) reopen() {
	o.ok(o.host.Close())
	var err error
	o.host, err = host.Open(o.host.Options())
	o.ok(err)
}

func (o *office) ok(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *office) runner(options host.RunOptions) *host.Runner {
	runner, err := o.host.Runner(o.Context(), options)
	o.ok(err)
	return runner
}

// reason returns the folder of a run whose reasoner makes those moves.
func (o *office) reason(question string, options host.RunOptions, moves ...move) string {
	o.moves, options.Reasoner = moves, "analyst.reason"
	return o.folder(o.host.Ask(o.Context(), question, options))
}

func (o *office) folder(result *host.Result, err error) string {
	o.Helper()
	o.ok(err)
	return result.RunDir
}

func (o *office) review(run string) *host.Review {
	o.Helper()
	review, err := o.host.Review(o.Context(), run)
	o.ok(err)
	o.Cleanup(review.Close)
	return review
}

func (o *office) report(run string) string {
	o.Helper()
	review := o.review(run)
	entries, err := review.Entries()
	o.ok(err)
	var page strings.Builder
	o.ok(report.Write(&page, review, entries...))
	return page.String()
}

func request(tool string, input any) abi.ToolRequest {
	text, _ := json.Marshal(input)
	return abi.ToolRequest{Tool: tool, Input: text}
}

// claim cites each quote from the first evidence that holds it, or else from
// the first of all.
func claim(in abi.ReasonInput, kind abi.ClaimKind, statement string, quotes ...string) abi.Claim {
	made := abi.Claim{Kind: kind, Statement: statement, Confidence: 0.9, ConfidenceMethod: "fixed"}
	for _, quote := range quotes {
		support := abi.Support{Ref: in.Evidence[0].ID, Quote: quote}
		for _, evidence := range in.Evidence {
			if strings.Contains(evidence.Text, quote) {
				support.Ref = evidence.ID
				break
			}
		}
		made.Supports = append(made.Supports, support)
	}
	return made
}

// handbookRun has one validated claim, and one that changes a number.
func (o *office) handbookRun() string {
	const invoices, payroll = "Invoices are kept for seven years after the end of the financial year.", "Payroll\nrecords are kept for six years."
	return o.reason("How long are invoices and payroll records kept?", host.RunOptions{Corpus: handbook},
		func(abi.ReasonInput) abi.ReasonOutput {
			return abi.ReasonOutput{Requests: []abi.ToolRequest{request(abi.SearchTool, abi.SearchRequest{Query: "payroll records", TopK: 2})}}
		},
		func(in abi.ReasonInput) abi.ReasonOutput {
			return abi.ReasonOutput{Claims: []abi.Claim{
				claim(in, abi.Observed, invoices, invoices), claim(in, abi.Derived, "Payroll records are kept for ten years.", payroll),
			}}
		})
}

// longRun has 100,000 events. Its one failed call and its one rejected claim
// come last.
func (o *office) longRun() string {
	return o.reason("Is this long?", host.RunOptions{Tools: []record.Ref{"echo.run", "fail.run"}},
		func(abi.ReasonInput) (out abi.ReasonOutput) {
			for range 2500 {
				out.Requests = append(out.Requests, request("echo.run", "again"))
			}
			out.Requests = append(out.Requests, request("fail.run", "the last call"))
			return out
		},
		func(in abi.ReasonInput) (out abi.ReasonOutput) {
			for i := range 45_000 {
				out.Claims = append(out.Claims, claim(in, abi.Assumed, "Guess "+strconv.Itoa(i)))
			}
			out.Claims = append(out.Claims, claim(in, abi.Derived, "The last claim."))
			return out
		})
}
