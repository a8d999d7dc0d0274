// Command web is the plugin that fetches a granted page as text that a claim
// can quote.
package main

//go:generate go run ../../sdk/go/codecgen request

import (
	"errors"
	"mime"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/spanseal/spanseal/plugins/internal/webpage"
	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

type request struct {
	URL string `json:"url"`
}

//go:wasmexport fetch
func exportFetch() int32 {
	return guest.Bytes(func(input []byte) ([]byte, error) {
		var in request
		if err := codec.Unmarshal(input, &in); err != nil {
			return nil, errors.New("reading the input: " + err.Error())
		}
		return fetch(in.URL)
	})
}

func fetch(url string) ([]byte, error) {
	response, err := guest.HTTP(guest.Request{URL: url, Headers: map[string]string{"Accept": "text/html, text/*;q=0.9, */*;q=0.1"}})
	if err != nil {
		return nil, err
	}
	// An error page is not evidence about what the page says.
	if response.Status/100 != 2 {
		return nil, errors.New("the server answered " + strconv.Itoa(response.Status))
	}
	text, err := readable(response.Body, response.Headers["content-type"])
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = errors.New("the page has no text; it may need scripts, which are not run")
	}
	return text, err
}

// readable returns the visible text of HTML, and other text as it stands.
func readable(body []byte, contentType string) ([]byte, error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	isHTML := mediaType == "" || mediaType == "text/html" || mediaType == "application/xhtml+xml"
	if !isHTML && !strings.HasPrefix(mediaType, "text/") && !strings.HasSuffix(mediaType, "json") && !strings.HasSuffix(mediaType, "xml") {
		return nil, errors.New("the page is " + mediaType + ", not HTML or text; download it into the corpus instead")
	}
	if isHTML {
		var reader webpage.Reader
		err := reader.Read(webpage.Page{File: body, XML: mediaType == "application/xhtml+xml", Charset: parameters["charset"]})
		text, _, _ := reader.Text.Finish()
		return text, err
	}
	if encoding, _ := charset.Lookup(parameters["charset"]); encoding != nil {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return nil, err
		}
	}
	if !utf8.Valid(body) {
		return nil, errors.New("the page is not UTF-8, and the server names no known charset")
	}
	return body, nil
}

func main() {}
