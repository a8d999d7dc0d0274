package effects

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

const (
	// testKey needs escaping everywhere, and its middle nowhere.
	testKey     = `sk/+ "<0123456789abcdef>&\%é`
	keyMiddle   = "0123456789abcdef"
	placeholder = "{{secret:key}}"
	mark        = "[secret:key]"
)

func keyed(t *testing.T, value string, mocks ...*mock) *Live {
	t.Setenv("SPANSEAL_SECRET_KEY", value)
	grants := granting(mocks...)
	grants.Secrets = []abi.SecretGrant{{Name: "key", Host: "127.0.0.1"}}
	return liveWith(grants)
}

func TestSecretsAreEscapedForTheirPlace(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var inJSON struct{ Key string }
		inBody := r.PostFormValue("key")
		if body, _ := io.ReadAll(r.Body); json.Unmarshal(body, &inJSON) == nil {
			inBody = inJSON.Key
		} else if r.Header.Get("Content-Type") == "text/xml" {
			inBody = html.UnescapeString(strings.NewReplacer("<", "", `"`, "").Replace(string(body)))
		} else if len(body) > 0 {
			inBody = string(body)
		}
		fmt.Fprint(w, r.URL.Query().Get("k") == testKey, r.Header.Get("Authorization") == "Bearer "+testKey, inBody == testKey)
	})
	live := keyed(t, testKey+"\n", server)
	for contentType, body := range map[string]string{
		"application/vnd.api+json; charset=utf-8": `{"key":"` + placeholder + `"}`,
		"application/x-www-form-urlencoded":       "key=" + placeholder,
		"text/xml":                                placeholder,
		"text/plain":                              placeholder,
	} {
		send(t, live, "POST", server.URL+"?k="+placeholder, body, "Authorization", "Bearer "+placeholder, "Content-Type", contentType).wantBody(t, "true true true")
	}
	send(t, live, "POST", server.URL, strings.Repeat(placeholder, maxFills+1)).wantFault(t, abi.Denied, "invalid_request")
}

func TestASecretGoesOnlyToItsHost(t *testing.T) {
	server := serve(t, describe)
	live := keyed(t, testKey, server)
	t.Setenv("SPANSEAL_SECRET_OTHER", "another plugin's")
	live.grants.HTTP = append(live.grants.HTTP, abi.HTTPGrant{Host: "localhost", Ports: []int{server.port()}})
	send(t, live, "GET", server.as("localhost"), "", "X-Note", placeholder).wantFault(t, abi.Denied, "secret key "+server.as("localhost"))
	send(t, live, "POST", server.URL, "{{secret:{{secret:other}}").wantFault(t, abi.Denied, "secret other "+server.URL)
	server.wantUntouched(t)
	send(t, live, "POST", server.URL, "{{secret:}} {{secret:Key}} {{secret:key").wantBody(t, "POST / [{{secret:}} {{secret:Key}} {{secret:key] [] []")
}

func TestASecretKeepsToThePortThatItNames(t *testing.T) {
	own, other := serve(t, describe), serve(t, describe)
	live := keyed(t, testKey, own, other)
	anyPort := live.grants
	live.grants.Secrets = []abi.SecretGrant{{Name: "key", Host: fmt.Sprint("127.0.0.1:", own.port())}}
	if err := CheckGrants(live.grants); err != nil {
		t.Fatal(err)
	}
	send(t, live, "GET", other.URL, "", "X-Note", placeholder).wantFault(t, abi.Denied, "secret key "+other.URL)
	other.wantUntouched(t)
	send(t, live, "GET", own.URL, "", "X-Note", placeholder).wantBody(t, "GET / [] ["+mark+"] []")

	if narrower, wider := Excess(live.grants, anyPort), Excess(anyPort, live.grants); narrower != "" || wider == "" {
		t.Errorf("one port exceeds any by %q, and any exceeds one by %q", narrower, wider)
	}
	if anyPort.HTTP = granting(own).HTTP; Excess(anyPort, live.grants) != "" {
		t.Error("a secret that can reach only the allowed port is in excess")
	}
}

// Nothing here is sent.
func TestSpellingsOfASecretsHost(t *testing.T) {
	hosts := []abi.HTTPGrant{{Host: "*.example"}, {Host: "a.example", Ports: []int{8443}}, {Host: "::1", Ports: []int{443, 8443}}}
	urls := []string{"https://a.example", "https://A.Example.:443", "http://a.example", "https://a.example:8443", "https://b.a.example", "https://[::1]", "https://[0::1]:8443"}
	for host, want := range map[string][]string{
		"a.example":      urls[:4],
		"A.EXAMPLE.:443": urls[:2],
		"a.example:80":   urls[2:3],
		"a.example:8443": urls[3:4],
		"::1":            urls[5:],
		"[::1]":          urls[5:],
		"[0:0::1]:8443":  urls[6:],
	} {
		grants := abi.Grants{HTTP: hosts, Secrets: []abi.SecretGrant{{Name: "key", Host: host}}}
		got := slices.DeleteFunc(slices.Clone(urls), func(url string) bool {
			_, fault := admit(grants, message(t, abi.HTTPRequest{URL: url}, placeholder))
			return fault != nil
		})
		if err := CheckGrants(grants); err != nil || !slices.Equal(got, want) {
			t.Errorf("a secret for %s may go to %q, want %q: %v", host, got, want, err)
		}
	}
	for host, fix := range map[string]string{
		"a.example:9000":    `add {host: "a.example", ports: [9000]}`,
		"::1:8443":          "add ::1:8443 to", // an address of its own
		"*.example:443":     "no wildcard",
		"a.example:":        "name the one host",
		"https://a.example": "or scheme",
	} {
		wantParts(t, hint.Of(CheckGrants(abi.Grants{HTTP: hosts, Secrets: []abi.SecretGrant{{Name: "key", Host: host}}})), fix)
	}
}

func TestASecretNeedsTLSOrANamedAddress(t *testing.T) {
	plain, secure := serve(t, describe), serveTLS(t, describe)
	t.Setenv("SPANSEAL_SECRET_KEY", testKey)
	live := liveWith(abi.Grants{
		HTTP:    []abi.HTTPGrant{{Host: "example.com", Ports: []int{plain.port(), secure.port()}}},
		Secrets: []abi.SecretGrant{{Name: "key", Host: "example.com"}},
	}, secure)
	for _, addresses := range [][]string{nil, {"10.0.0.1"}} {
		live.grants.HTTP[0].Addresses = addresses
		send(t, live, "GET", plain.as("example.com"), "", "X-Note", placeholder).wantFault(t, abi.Denied, "secret_in_clear key "+plain.as("example.com"))
	}
	plain.wantUntouched(t)
	live.grants.HTTP[0].Addresses = []string{"127.0.0.1"}
	for _, server := range []*mock{plain, secure} {
		send(t, live, "GET", server.as("example.com"), "", "X-Note", placeholder).wantBody(t, "GET / [] ["+mark+"] []")
	}
}

func TestASecretStaysWithItsOrigin(t *testing.T) {
	second := serve(t, describe)
	first := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/within":
			redirect(http.StatusTemporaryRedirect, "/end?"+r.URL.RawQuery+"&theirs="+placeholder)(w, r)
		case "/away":
			redirect(http.StatusTemporaryRedirect, second.URL+"/?"+r.URL.RawQuery)(w, r)
		default:
			describe(w, r)
		}
	})
	live := keyed(t, testKey, first, second)

	send(t, live, "POST", first.URL+"/away", placeholder).wantFault(t, abi.Denied, "secret_redirected key")
	send(t, live, "GET", first.URL+"/away?k="+placeholder, "").wantFault(t, abi.Denied, "secret_redirected key")
	second.wantUntouched(t)
	send(t, live, "GET", first.URL+"/away", "", "X-Note", placeholder).wantBody(t, "GET /? [] [] []")

	got := send(t, live, "POST", first.URL+"/within?k="+placeholder, placeholder, "X-Note", placeholder)
	path := "/end?k=" + mark + "&theirs=" + placeholder
	if got.wantBody(t, "POST "+path+" ["+mark+"] ["+mark+"] []"); got.Redirects[0] != first.URL+path {
		t.Errorf("redirects = %q", got.Redirects)
	}
}

func TestAnUnsetSecret(t *testing.T) {
	open := serve(t, describe)
	closed := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	live := keyed(t, "", open, closed)
	send(t, live, "GET", open.URL, "", "Authorization", "Bearer "+placeholder).wantBody(t, "GET / [] [] []")
	for _, got := range []outcome{
		send(t, live, "GET", closed.URL, "", "Authorization", "Bearer "+placeholder),
		send(t, live, "GET", open.URL+"?k="+placeholder, ""),
		send(t, live, "POST", open.URL, placeholder),
	} {
		got.wantFault(t, abi.EffectFailed, "secret_unset key")
		wantParts(t, Explain("llm", got.Effect), "set SPANSEAL_SECRET_KEY")
	}
	send(t, live, "GET", closed.URL, "").wantBody(t, "")
}

func TestASecretFromAFile(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, len(r.Header.Get("X-Note"))) })
	live, path := keyed(t, "from the variable", server), filepath.Join(t.TempDir(), "key")
	live.secrets.Files = map[string]string{"key": path}
	ask := func(content string) outcome {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return send(t, live, "GET", server.URL, "", "X-Note", placeholder)
	}
	send(t, live, "GET", server.URL, "", "X-Note", placeholder).wantFault(t, abi.EffectFailed, "secret_unusable key")
	ask("first\nsecond").wantFault(t, abi.EffectFailed, "secret_unusable key")
	ask("123456789\r\n").wantBody(t, "9")
	ask("a rotated key").wantBody(t, "13")
}

func TestEchoesAreScrubbed(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"a body":      say("is " + testKey),
		"a gzip body": encoded("gzip", packed("is "+testKey)),
		"a gzip file": say(string(packed("is " + testKey))),
		"both":        encoded("gzip", packed(string(packed("is "+testKey)))),
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Echo", "is "+testKey)
				w.Header().Set("X-"+url.PathEscape(testKey), "in the name")
				handler(w, r)
			})
			// This plugin has no secret, and must not see another's either.
			t.Setenv("SPANSEAL_SECRET_KEY", testKey)
			got := send(t, liveWith(granting(server)), "GET", server.URL, "")
			if inner, err := gzip.NewReader(bytes.NewReader(got.Reply.Body)); err == nil {
				got.Reply.Body, _ = io.ReadAll(inner)
			}
			if got.wantBody(t, "is "+mark); got.Headers["x-echo"] != "is "+mark || bytes.Contains(got.Reply.Head, []byte(keyMiddle)) {
				t.Errorf("head = %s", got.Reply.Head)
			}
		})
	}
}

func TestAShortSecretLeavesOtherWordsAlone(t *testing.T) {
	server := serve(t, say(`{"system_fingerprint":"fp_ollama","key":"ollama","coded":"b2xsYW1h"}`))
	live := keyed(t, "ollama", server)
	send(t, live, "GET", server.URL, "", "X-Note", placeholder).wantBody(t, `{"system_fingerprint":"fp_ollama","key":"`+mark+`","coded":"`+mark+`"}`)
	send(t, live, "GET", server.URL, "").wantBody(t, `{"system_fingerprint":"fp_ollama","key":"ollama","coded":"b2xsYW1h"}`)
}

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "/", `\/`)
}

func inUnicodeEscapes(text string) (escaped string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		escaped += fmt.Sprintf(`\u%04X`, unit)
	}
	return escaped
}

func twice(encode func(string) string) func(string) string {
	return func(text string) string { return encode(encode(text)) }
}

func TestEveryEncodingOfAnySecretIsScrubbed(t *testing.T) {
	encoders := []func(string) string{
		verbatim, inJSON, inUnicodeEscapes, url.QueryEscape, url.PathEscape, html.EscapeString, twice(inJSON), twice(url.QueryEscape),
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringOfN(rapid.RuneFrom([]rune(`abAB25u-_/+= "'<&%\é😀`)), minDistinct, 40, -1).Draw(t, "secret")
		needles := (&keyring{values: map[string]string{"key": secret}}).needles()
		encode := rapid.SampledFrom(encoders).Draw(t, "encoder")
		if got, _ := scrub("("+encode(secret)+")", needles); !strings.Contains(got, mark) {
			t.Fatalf("%s is left as %s", secret, got)
		}

		before := rapid.StringOfN(rapid.RuneFrom([]rune("xyz:")), 0, 5, -1).Draw(t, "before")
		alphabet := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
		coded := alphabet.EncodeToString([]byte(before + secret + before))
		if got, _ := scrub(encode(coded), needles); !strings.Contains(got, mark) {
			t.Fatalf("%s is left in base64 as %s", secret, got)
		}
	})
}

func FuzzScrub(f *testing.F) {
	f.Add(`\ud83d\`, "%2", testKey)
	f.Add("&amp", `\u00`, "aaaaaaab")
	f.Fuzz(func(t *testing.T, before, after, secret string) {
		if len(secret) < minDistinct || strings.ContainsAny(secret, "[]") || strings.Contains(mark, secret) {
			t.Skip("the mark could spell it")
		}
		needles := (&keyring{values: map[string]string{"key": secret}}).needles()
		if got, found := scrub(before+secret+after, needles); strings.Contains(got, secret) || len(found) != 1 {
			t.Errorf("%q is left in %q", secret, got)
		}
	})
}

func BenchmarkScrub(b *testing.B) {
	needles := (&keyring{values: map[string]string{"key": "sk-proj-" + strings.Repeat(keyMiddle, 8)}}).needles()
	text := strings.Repeat(`{"content":"Audit logs are kept seven years, unless a court says otherwise.\n"},`, 1<<13)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		scrub(text, needles)
	}
}
