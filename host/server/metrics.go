package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/spanseal/spanseal/host"
)

// metrics has labels of fixed sets only, so no caller can make it grow.
type metrics struct {
	requests, runs *prometheus.CounterVec
	durations      *prometheus.HistogramVec
	fuel, blocking prometheus.Counter
	handler        http.Handler
}

func newMetrics(g *gate) *metrics {
	counter := func(name, help string) prometheus.CounterOpts { return prometheus.CounterOpts{Name: name, Help: help} }
	gauge := func(name, help string, read func() int) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	m := &metrics{
		requests: prometheus.NewCounterVec(counter("spanseal_http_requests_total", "Requests that have ended."), []string{"route", "status"}),
		runs:     prometheus.NewCounterVec(counter("spanseal_runs_total", "Runs made, one that existed already included."), []string{"mode", "outcome"}),
		fuel:     prometheus.NewCounter(counter("spanseal_fuel_total", "Fuel that those runs record.")),
		blocking: prometheus.NewCounter(counter("spanseal_blocking_findings_total", "Blocking findings of those runs, such as rejected claims.")),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "spanseal_http_request_duration_seconds", Help: "Time to answer a request, waiting included.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 18),
		}, []string{"route"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.runs, m.fuel, m.blocking, m.durations,
		gauge("spanseal_http_requests_active", "Requests that are being worked on.", g.active),
		gauge("spanseal_http_requests_waiting", "Requests that wait their turn.", g.waiting),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	return m
}

func (m *metrics) serve(x *exchange) error {
	m.handler.ServeHTTP(x, x.request)
	return x.reclaim()
}

func (m *metrics) countRequest(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

func (m *metrics) countRun(result *host.Result) {
	m.runs.WithLabelValues(string(result.Mode), string(result.Outcome)).Inc()
	m.fuel.Add(float64(result.Summary.Fuel))
	m.blocking.Add(float64(result.VerifyFailures))
}
