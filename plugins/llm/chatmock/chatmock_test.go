package chatmock

import (
	"net/http/httptest"
	"strings"
	"testing"
)

// A mock that accepted everything would let a wrong client pass.
func TestRefusals(t *testing.T) {
	const (
		user   = `{"role":"user","content":"q"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"r"}`
	)
	tool := func(name, schema string) string {
		return `,"tools":[{"type":"function","function":{"name":"` + name + `","parameters":` + schema + `}}]`
	}
	format := func(schema string) string {
		return `,"response_format":{"type":"json_schema","json_schema":{"name":"n","strict":true,"schema":` + schema + `}}`
	}
	const closed = `{"type":"object","properties":{},"additionalProperties":false}`
	for _, c := range []struct {
		key, messages, more string
		want                int
	}{
		{"key", user + "," + call + "," + result, tool("f", closed), 200},
		{"key", user, format(closed), 200},
		{"other", user, "", 401},
		{"key", "", "", 400},
		{"key", user + "," + call, "", 400},
		{"key", user + "," + call + "," + user, "", 400},
		{"key", user + "," + call + "," + result + "," + result, "", 400},
		{"key", user, `,"max_tokens":1`, 400},
		{"key", user, `,"tools":[]`, 400},
		{"key", user, tool("web.fetch", closed), 400},
		{"key", user, tool("f", `{"type":"string"}`), 400},
		{"key", user, tool("f", `{"type":"object","properties":{},"anyOf":[]}`), 400},
		{"key", user, tool("f", `{"type":"object","properties":{"a":{"type":"array"}}}`), 400},
		{"key", user, format(`{"type":"object","properties":{}}`), 400},
		{"key", user, format(`{"type":"object","properties":{"a":{}},"additionalProperties":false}`), 400},
		{"key", user, tool("f", closed) + format(closed), 400},
	} {
		body := `{"model":"m","messages":[` + c.messages + `]` + c.more + `}`
		request, reply := httptest.NewRequest("POST", "/v1/chat/completions", strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+c.key)
		request.Header.Set("Content-Type", "application/json")
		New("key", Say("hello")).ServeHTTP(reply, request)
		if reply.Code != c.want {
			t.Errorf("%s\ngot %d %s, want %d", body, reply.Code, reply.Body, c.want)
		}
	}
}
