// Package rgb compares colours that have red, green and blue in a byte each.
package rgb

// Alike reports whether the eye could take one colour for the other, so that
// text in one vanishes on the other.
func Alike(a, b int) bool {
	const tolerance = 8
	for shift := 0; shift < 24; shift += 8 {
		if difference := a>>shift&0xFF - b>>shift&0xFF; max(difference, -difference) > tolerance {
			return false
		}
	}
	return true
}
