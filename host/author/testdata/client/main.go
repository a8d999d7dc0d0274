// Command client uses net/http as a library would.
package main

import (
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/guesthttp"
)

//go:wasmexport run
func run() int32 {
	return guest.Text(func(url string) (string, error) {
		request, err := http.NewRequest(http.MethodPost, url, strings.NewReader("a question"))
		if err != nil {
			return "", err
		}
		request.Header.Set("Authorization", abi.SecretPlaceholder("key"))
		client := &http.Client{Transport: guesthttp.Transport{}, Timeout: time.Minute}
		return text(client.Do(request)) + text(http.Get(url+"/moved")), nil
	})
}

func text(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.Status + ", " + response.Header.Get("X-Asked") + ", " + string(body) + "; "
}

func main() {}
