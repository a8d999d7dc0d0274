package guesthttp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesthttp"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// Package author tests the transport in the sandbox.
func TestTheDefaultClientReachesTheFakeHost(t *testing.T) {
	guesttest.New(t).HTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, _, _ := r.BasicAuth()
		w.Header().Set("Content-Length", "99")
		w.Header().Set("X-Asked", fmt.Sprint(r.Method, " ", r.URL, " ", user, " ", r.Header["Accept"], len(r.Cookies())))
		w.WriteHeader(http.StatusTeapot)
		_, _ = w.Write(body)
	})
	for _, c := range []struct {
		method, body string
		length       int64
	}{{"PUT", "tea", 3}, {"HEAD", "", 99}} {
		request, _ := http.NewRequestWithContext(t.Context(), c.method, "https://ann:pw@shop.test/a%2Fb?q=1#top", strings.NewReader(c.body))
		request.Header = http.Header{"Accept": {"text/csv", "text/plain"}, "Cookie": {"a=1", "b=2"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		got := fmt.Sprintln(response.Status, response.Header["X-Asked"], response.ContentLength, string(body))
		if want := fmt.Sprintln("418 I'm a teapot", "["+c.method+" https://shop.test/a%2Fb?q=1 ann [text/csv, text/plain] 2]", c.length, c.body); got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func TestASecretIsDecodedOnlyInItsOwnParameter(t *testing.T) {
	guesttest.New(t).HTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprint(w, r.URL.RawQuery, " ", string(body))
	})
	values := url.Values{"api key": {guesthttp.Secret("maps", "api key")}, "q": {"{{secret:maps}}"}}
	response, err := http.PostForm("https://shop.test/?"+values.Encode(), values)
	if err != nil {
		t.Fatal(err)
	}
	const want = "api+key={{secret:maps}}&q=%7B%7Bsecret%3Amaps%7D%7D"
	if got, _ := io.ReadAll(response.Body); string(got) != want+" "+want {
		t.Errorf("the query and the form were %s", got)
	}
}

func TestACancelledRequestIsNotSent(t *testing.T) {
	guesttest.New(t).HTTP = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	request, _ := http.NewRequestWithContext(ctx, "GET", "https://shop.test/", nil)
	if _, err := http.DefaultClient.Do(request); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
