package browser

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/websocket"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

// firefox is one tab of a headless Firefox, driven by WebDriver BiDi.
type firefox struct {
	t       testing.TB
	socket  *websocket.Conn
	context string
}

type object = map[string]any

// OpenFirefox starts the firefox-esr on PATH, until the test ends.
func OpenFirefox(t testing.TB) Driver {
	t.Helper()
	const origin = "http://127.0.0.1"
	program, profile := testkit.Tool(t, "firefox-esr"), t.TempDir()
	command := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin)
	command.Env = append(os.Environ(), "HOME="+profile)
	f := &firefox{t: t}
	output, err := command.StderrPipe()
	f.ok(err)
	f.ok(command.Start())
	t.Cleanup(func() {
		// Asked to close, it also stops its children, which write to the profile.
		if f.socket == nil || websocket.JSON.Send(f.socket, object{"id": 1, "method": "browser.close", "params": object{}}) != nil {
			_ = command.Process.Kill()
		}
		defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
	})

	address, found := "", false
	for lines := bufio.NewScanner(output); !found && lines.Scan(); {
		address, found = strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on ")
	}
	if !found {
		t.Fatal("Firefox ended before it listened")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	f.socket, err = websocket.Dial(address+"/session", "", origin)
	f.ok(err)
	f.call("session.new", object{"capabilities": object{}})
	f.context = f.call("browsingContext.create", object{"type": "tab"}).Context
	return f
}

func (f *firefox) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// result has the members of every command's result that are used.
type result struct {
	Context string `json:"context"`
	Result  struct {
		Value string `json:"value"`
	} `json:"result"`
	Exception jsontext.Value `json:"exceptionDetails"`
}

// call sends a command. No event is subscribed to, so the next message is its reply.
func (f *firefox) call(method string, params object) result {
	f.t.Helper()
	f.ok(f.socket.SetDeadline(time.Now().Add(2 * time.Minute)))
	f.ok(websocket.JSON.Send(f.socket, object{"id": 1, "method": method, "params": params}))
	var message []byte
	f.ok(websocket.Message.Receive(f.socket, &message))
	var reply struct {
		Type   string `json:"type"`
		Result result `json:"result"`
	}
	f.ok(json.Unmarshal(message, &reply))
	if reply.Type != "success" || reply.Result.Exception != nil {
		f.t.Fatalf("%s: %.1000s", method, message)
	}
	return reply.Result
}

func (f *firefox) Load(url string) {
	f.t.Helper()
	f.call("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"})
}

// webDriverKeys respells the keys that tests press.
var webDriverKeys = strings.NewReplacer(kb.Tab, "\ue004", kb.Enter, "\ue006", kb.Escape, "\ue00c", kb.ArrowDown, "\ue015")

func (f *firefox) Press(keys string) {
	f.t.Helper()
	var actions []object
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.call("input.performActions", object{"context": f.context, "actions": []object{{"type": "key", "id": "keyboard", "actions": actions}}})
}

func (f *firefox) Evaluate(expression string) jsontext.Value {
	f.t.Helper()
	evaluated := f.call("script.evaluate", object{"expression": asJSON(expression), "target": object{"context": f.context}, "awaitPromise": true})
	return jsontext.Value(evaluated.Result.Value)
}
