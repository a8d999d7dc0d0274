package manual_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

// This file has every way in which the test departs from what a page says.

type exception struct{ command, reason string }

// notRun are the commands whose lines are left out of a block.
var notRun = []exception{
	{"go install ./cmd/spanseal", "TestPages builds the same package"},
	{"go test ./", "it is these tests"},
	{"go run ./plugins/lexical/fit", "it fits weights on the public data sets"},
	{"go run ./plugins/semantic/fit", "it runs models over the public data sets"},
	{"go generate ./plugins/lexical/", "it rewrites the checkout"},
	{"make plugins", "it rewrites the checkout; CI runs make plugins-check"},
	{"make bench", "it takes half an hour of a quiet machine"},
	{"call esbuild.wasm", "package host runs that program, which is slow to compile"},
	{"pip install", "the test in sdk/python builds the wheel and installs it"},
}

type blockKind struct{ page, language string }

// checkedElsewhere says what checks the blocks that this package does not.
var checkedElsewhere = map[blockKind]string{
	{"README.md", "go"}:          "host/sandbox runs these lines in its example",
	{"docs/concepts.md", ""}:     "it is a picture",
	{"docs/performance.md", ""}:  "make bench writes these tables",
	{"docs/sandbox.md", "go"}:    "host/sandbox runs them as its examples",
	{"docs/python.md", "python"}: "sdk/python runs them on the installed wheel",
}

// given are the commands that supply what a page says that its reader has: the
// handbook, a release (whose program is a stub), a checkout or a cache of their own.
var given = map[string]string{
	"README.md": `mkdir examples; cp -R "$CHECKOUT"/examples/{handbook,answer.json} examples`,
	"docs/cli.md": `HOME=$PWD; mkdir spanseal_v1_linux_amd64
		printf '#!/bin/sh\n' >spanseal_v1_linux_amd64/spanseal
		tar -czf spanseal_v1_linux_amd64.tar.gz spanseal_v1_linux_amd64
		{ sha256sum *.tar.gz || true; } >SHA256SUMS`,
	// withdraw fails while any other process uses its cache, as the other pages do.
	"docs/operating.md": `export SPANSEAL_CACHE=$PWD/.cache`,
	"examples/plugins/README.md": `tar -cC "$CHECKOUT" --exclude={artifacts,build,node_modules,target} abi sdk/{go,rust} examples/{handbook,plugins} | tar -x
		printf 'module github.com/spanseal/spanseal\n\ngo 1.24\n' >go.mod
		cd examples/plugins`,
}

// tools are the outside programs that pages use. Without one, the rest of a page is skipped.
var tools = regexp.MustCompile(`\b(curl|jq|npm|openssl|sha256sum|unzip)\b`)

// compilers are the languages of the plugins that are not in Go, by the command that builds one.
var compilers = map[string]string{
	"plugin test iban": "c", "plugin test personal-data": "rust", "plugin test holidays": "rust", "--lang c": "c", "--lang ts": "ts",
}

// standIns start when a page first has their text, and return pairs of a text and
// what replaces it.
var standIns = map[string]func(*testing.T) []string{
	"go run ./cmd/spanseal": func(*testing.T) []string { return []string{"go run ./cmd/spanseal", "spanseal"} },
	"spanseal models pull\n": func(t *testing.T) []string { // host/models tests the pulling itself
		return []string{"spanseal models pull\n", "export SPANSEAL_MODELS='" + testkit.Models(t) + "'\n"}
	},
	"8080": func(t *testing.T) []string { return []string{"8080", freePort(t)} },
	"4222": func(t *testing.T) []string { return []string{"4222", freePort(t)} },
	"localhost:5000": func(t *testing.T) []string {
		registry, _ := testkit.Registry(t)
		return []string{"localhost:5000", registry}
	},
	"api.openai.com": func(t *testing.T) []string {
		model := serve(t, chatmock.New("YOUR_KEY", chatmock.Quote("Invoices are kept for seven years.")))
		return []string{
			"https://api.openai.com", "http://" + model.String(),
			"api.openai.com, methods", fmt.Sprintf("127.0.0.1, ports: [%d], methods", model.Port),
			"api.openai.com", "127.0.0.1",
		}
	},
	"www.example.com": func(t *testing.T) []string {
		site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><h1>Example</h1>") }))
		return []string{"https://www.example.com", "http://" + site.String(), "www.example.com", site.String()}
	},
}

func serve(t *testing.T, handler http.Handler) *net.TCPAddr {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr)
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must.OK(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
