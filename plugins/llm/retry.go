package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spanseal/spanseal/sdk/go/guest"
)

const (
	maxAttempts = 5
	firstPause  = time.Second
	// maxPause is enough for a limit per minute to lift. A longer one is a
	// matter for the operator.
	maxPause = 90 * time.Second
)

// sleep really waits only if the plugin has the wait grant.
var sleep = time.Sleep

// post sends a request until it succeeds or trying again is pointless.
func post(request guest.Request) (guest.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := guest.HTTP(request)
		if err != nil || response.Status/100 == 2 {
			return response, err
		}
		failure := &statusError{response.Status, readProblem(response.Body)}
		if !failure.passing() {
			return response, failure
		}
		if attempt == maxAttempts {
			return response, errors.New("after " + strconv.Itoa(attempt) + " attempts, " + failure.Error())
		}
		pause, told := retryAfter(response.Headers, failure.problem)
		if pause > maxPause {
			return response, errors.New(failure.Error() + "; it asks for a pause of " + pause.String() + ", so try again later")
		}
		if !told {
			// Runs of a batch differ in their requests, which spreads their retries.
			pause = firstPause<<(attempt-1) + time.Duration(len(request.Body)%250)*time.Millisecond
		}
		sleep(pause)
	}
}

// retryAfter returns the pause that a reply asks for, if it does.
func retryAfter(headers map[string]string, p problem) (time.Duration, bool) {
	for _, d := range p.Details {
		if pause, ok := parseDuration(strings.TrimSuffix(d.RetryDelay, "s"), time.Second); ok {
			return pause, true
		}
	}
	if pause, ok := parseDuration(headers["retry-after-ms"], time.Millisecond); ok {
		return pause, true
	}
	if pause, ok := parseDuration(headers["retry-after"], time.Second); ok {
		return pause, true
	}
	// The guest's clock is virtual, so a date counts from the server's own.
	then, thenOK := parseDate(headers["retry-after"])
	now, nowOK := parseDate(headers["date"])
	if !thenOK || !nowOK {
		return 0, false
	}
	return max(then.Sub(now), 0), true
}

func parseDuration(text string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(text, 64)
	const noOverflow = 1e9
	return time.Duration(min(count, noOverflow) * float64(unit)), err == nil && count >= 0
}

// parseDate reads the three forms of date that HTTP allows.
func parseDate(text string) (time.Time, bool) {
	for _, layout := range []string{"Mon, 02 Jan 2006 15:04:05 GMT", "Monday, 02-Jan-06 15:04:05 GMT", time.ANSIC} {
		if date, err := time.Parse(layout, text); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}
