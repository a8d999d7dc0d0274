package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

// tariffs are the tax office's rate at each visit, and what the trip then costs.
var tariffs = []struct{ rate, total string }{{"0.30", "36"}, {"0.35", "42"}}

// mocks stand in, on loopback, for a model and for a tax office's web site.
type mocks struct{ model, site *httptest.Server }

func startMocks(key string) mocks {
	rateOf := func(visit int) string { return "The mileage rate is " + tariffs[visit].rate + " euros per kilometre." }
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!doctype html><h1>Rates</h1><p>%s</p>", rateOf(int(visits.Add(1)-1)%len(tariffs)))
	}))
	var script []chatmock.Step
	for visit, tariff := range tariffs {
		script = slices.Concat(script, []chatmock.Step{
			chatmock.Call("web_fetch", `{"url": "`+site.URL+`/rates"}`),
			chatmock.Call("calc_calculate", `{"expression": "120 * `+tariff.rate+`"}`),
			chatmock.Answer(chatmock.Claim{
				Statement: "The mileage for the trip to the harbour is " + tariff.total + " euros.",
				Quotes:    []string{"The trip to the harbour is 120 kilometres.", rateOf(visit), `"value":"` + tariff.total + `"`},
			}),
			chatmock.Judge("entailed"),
		})
	}
	return mocks{httptest.NewServer(chatmock.New(key, script[0], script[1:]...)), site}
}

// point returns the project file with the ports that the mocks got.
func (m mocks) point(project string) string {
	port := func(server *httptest.Server) string { return server.URL[strings.LastIndex(server.URL, ":")+1:] }
	return strings.NewReplacer("8701", port(m.model), "8702", port(m.site)).Replace(project)
}

func (m mocks) stop() {
	m.model.Close()
	m.site.Close()
}
