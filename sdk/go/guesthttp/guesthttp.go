// Package guesthttp sends the requests of net/http through the host, which
// grants and records them. Importing it makes [Transport] the default, so that
// http.Get, http.DefaultClient and any client without a transport of its own work:
//
//	import _ "github.com/spanseal/spanseal/sdk/go/guesthttp"
//
// It is apart from package guest because net/http adds megabytes to a module.
package guesthttp

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/guest"
)

func init() { http.DefaultTransport = Transport{} }

// Transport is an [http.RoundTripper] over [guest.HTTP]. The host follows
// redirects, keeps back cookies, and ends the call if a request is not granted
// or gets no reply. In a test, guesttest.Host answers.
type Transport struct{}

// RoundTrip sends a request, and returns its whole reply.
func (Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	address := *request.URL
	address.User, address.Fragment = nil, "" // the client has made a header of the login
	address.RawQuery = withPlaceholders(address.RawQuery)
	if strings.HasPrefix(request.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		body = []byte(withPlaceholders(string(body)))
	}
	reply, err := guest.HTTP(guest.Request{Method: request.Method, URL: address.String(), Headers: headersOf(request), Body: body})
	if err != nil {
		return nil, err
	}
	response := &http.Response{
		Status: strconv.Itoa(reply.Status) + " " + http.StatusText(reply.Status), StatusCode: reply.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: request, Header: http.Header{},
		Body: io.NopCloser(bytes.NewReader(reply.Body)), ContentLength: int64(len(reply.Body)),
	}
	for name, value := range reply.Headers {
		response.Header.Set(name, value)
	}
	if request.Method == http.MethodHead {
		if response.ContentLength, err = strconv.ParseInt(reply.Headers["content-length"], 10, 64); err != nil {
			response.ContentLength = -1
		}
	}
	return response, nil
}

// headersOf joins the values of each header, since the host takes one for a name.
func headersOf(request *http.Request) map[string]string {
	headers := map[string]string{}
	for name, values := range request.Header {
		separator := ", "
		if name == "Cookie" {
			separator = "; "
		}
		if len(values) > 0 {
			headers[name] = strings.Join(values, separator)
		}
	}
	// The host refuses this, which is better than to ask another site unnoticed.
	if request.Host != "" && request.Host != request.URL.Host {
		headers["Host"] = request.Host
	}
	return headers
}
