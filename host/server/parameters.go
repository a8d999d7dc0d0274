package server

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// parameter reads one value of a URL's query, or says what it should have been.
type parameter func(value string) (want string)

type parameters map[string]parameter

// parameters refuses any that is not known: a mistyped filter would otherwise
// select every run.
func (x *exchange) parameters(known parameters) error {
	given, err := url.ParseQuery(x.request.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "malformed", "the query is malformed: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		read, values := known[name], given[name]
		if read == nil || len(values) > 1 {
			return refuse(http.StatusUnprocessableEntity, "invalid_request", "the parameter %.40q is unknown or repeated", name).
				advise("the parameters are %q", slices.Sorted(maps.Keys(known)))
		}
		if want := read(values[0]); want != "" {
			return refuse(http.StatusUnprocessableEntity, "invalid_request", "%q must be %s", name, want)
		}
	}
	return nil
}

func text[T ~string](into *T) parameter {
	return func(value string) string {
		*into = T(value)
		return ""
	}
}

func truth(into *bool) parameter {
	return func(value string) string {
		*into = value == "true"
		if !*into && value != "false" {
			return "true or false"
		}
		return ""
	}
}

func count(into *int, most int) parameter {
	return func(value string) string {
		var err error
		if *into, err = strconv.Atoi(value); err != nil || *into < 1 || *into > most {
			return fmt.Sprintf("a whole number from 1 to %d", most)
		}
		return ""
	}
}

func instant(into *time.Time) parameter {
	return func(value string) string {
		if into.UnmarshalText([]byte(value)) != nil {
			return "a time such as 2027-01-31T09:00:00Z"
		}
		return ""
	}
}
