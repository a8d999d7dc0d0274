package hint

import "github.com/agnivade/levenshtein"

// Nearest returns the known name that a mistyped one most resembles.
func Nearest(name string, known []string) (nearest string) {
	best := -1
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(name, candidate); best < 0 || distance < best {
			nearest, best = candidate, distance
		}
	}
	return nearest
}
