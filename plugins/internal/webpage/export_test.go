package webpage

import "testing"

// CutEvery makes pages be parsed in pieces of that many tokens, until the test ends.
func CutEvery(t testing.TB, tokens int) {
	before := pieceSize
	pieceSize = tokens
	t.Cleanup(func() { pieceSize = before })
}
