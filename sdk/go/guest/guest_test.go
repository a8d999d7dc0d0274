package guest_test

import (
	"errors"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

func TestFailuresBecomePluginErrors(t *testing.T) {
	search := func() int32 {
		return guest.Search(func(in abi.SearchInput) (abi.SearchOutput, error) {
			switch in.Query {
			case "refuse":
				return abi.SearchOutput{}, errors.New("no such thing")
			case "crash":
				panic("out of ideas")
			case "divide":
				return abi.SearchOutput{Hits: []abi.Hit{{Score: math.Inf(1)}}}, nil
			}
			return abi.SearchOutput{}, nil
		})
	}
	host := guesttest.New(t)
	for input, want := range map[string]string{
		`{"query":"fine"}`:   `{"hits":[]}`,
		`{"query":"refuse"}`: "no such thing",
		`{"query":"crash"}`:  "panic: out of ideas",
		`{"query":"divide"}`: "writing the output: JSON: NaN and infinity cannot be written",
		`{"query":7}`:        `reading the input: JSON: expected a string at byte 9, after the key "query"`,
	} {
		got, err := host.Call(search, input)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func TestConfigVarsLogsAndHTTP(t *testing.T) {
	fetch := func() int32 {
		return guest.Text(func(body string) (string, error) {
			url, _ := guest.Config("url")
			guest.Info("last time: " + string(guest.Var("body")))
			guest.SetVar("body", []byte(body))
			response, err := guest.HTTP(guest.Request{URL: url, Headers: map[string]string{"Key": abi.SecretPlaceholder("key")}, Body: guest.Var("body")})
			return http.StatusText(response.Status) + response.Headers["seen"] + string(response.Body), err
		})
	}
	host := guesttest.New(t)
	host.Config["url"] = "https://example.test/path"
	if _, err := host.Call(fetch, "first"); err == nil || !strings.Contains(err.Error(), "denied: GET https://example.test/path") {
		t.Errorf("without a handler, got %v", err)
	}
	host.HTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen", r.URL.Path+r.Header.Get("Key"))
		w.WriteHeader(http.StatusGone)
		_, _ = io.Copy(w, r.Body)
	})
	if got, err := host.Call(fetch, "second"); got != "Gone/path{{secret:key}}second" {
		t.Errorf("got %q, %v", got, err)
	}
	if fresh := (abi.Log{Level: "info", Text: "last time: "}); !slices.Equal(host.Logs, []abi.Log{fresh, fresh}) {
		t.Errorf("logged %v", host.Logs)
	}
}

func TestBlobs(t *testing.T) {
	host := guesttest.New(t)
	file := guest.Blob(host.AddBlob([]byte("a file")))
	if err := iotest.TestReader(io.NewSectionReader(file, 0, 6), []byte("a file")); err != nil {
		t.Error(err)
	}
	if n, err := file.ReadAt(make([]byte, 9), 2); n != 4 || !errors.Is(err, io.EOF) {
		t.Errorf("a read past the end gave %d, %v", n, err)
	}
	extract := func() int32 {
		return guest.Extract(func(in abi.ExtractInput) (abi.ExtractOutput, error) {
			text := guest.NewBlob()
			text.Append(guest.Blob(in.File).Range(2, 4))
			text.Store([]byte("ter"), 3)
			return abi.ExtractOutput{Text: int(text)}, nil
		})
	}
	var out abi.ExtractOutput
	if err := host.CallJSON(extract, abi.ExtractInput{File: int(file)}, &out); err != nil || string(host.Blob(out.Text)) != "filter" {
		t.Errorf("got %q, %v", host.Blob(out.Text), err)
	}
}

// A module's size is its start-up time, and a plugin must build from a copy of
// just abi and the kit.
func TestTheKitStaysLight(t *testing.T) {
	list := exec.Command("go", "list", "-deps", ".")
	list.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	paths, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(paths)) {
		own := strings.HasPrefix(path, "github.com/spanseal/spanseal/sdk/go/") || path == "github.com/spanseal/spanseal/abi"
		if !own && strings.Contains(path, ".") || slices.Contains([]string{"fmt", "reflect", "os", "time", "unicode"}, path) {
			t.Errorf("the kit links %s", path)
		}
	}
}
