// Package must ends a test whose setting up has failed.
package must

import "testing"

// OK ends t on an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Do panics on an error, for code that has no test at hand.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get is [Do] for a call that has a result.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
