package paint

import "math"

// matrix is an affine transformation, as PDF writes it.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func matrixOf(numbers []float64) matrix {
	if len(numbers) != len(identity) {
		return identity
	}
	return matrix(numbers)
}

// turned returns the transformation that turns a page with the clock, by right angles.
func turned(degrees int) matrix {
	turn := turns[degrees/90&3*8]
	return matrix{turn[0], -turn[1], turn[1], turn[0], 0, 0}
}

// then returns the transformation that applies m and then n.
func (m *matrix) then(n *matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m *matrix) shift(x, y float64) { m[4], m[5] = m.apply(x, y) }

func (m *matrix) apply(x, y float64) (float64, float64) {
	return x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]
}

// around returns the smallest box that holds b once it is transformed.
func (m *matrix) around(b Box) Box {
	return nowhere.with(m.apply(b.Left, b.Bottom)).with(m.apply(b.Right, b.Bottom)).
		with(m.apply(b.Left, b.Top)).with(m.apply(b.Right, b.Top))
}

// Box is an upright rectangle, in points.
type Box struct{ Left, Bottom, Right, Top float64 }

// nowhere is the empty box, to which points are added.
var nowhere = Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}

// boxOf returns the box around a list of x and y.
func boxOf(numbers []float64) Box {
	b := nowhere
	for ; len(numbers) >= 2; numbers = numbers[2:] {
		b = b.with(numbers[0], numbers[1])
	}
	return b
}

// with does without min and max, which for floats are calls in WebAssembly.
func (b Box) with(x, y float64) Box {
	if x < b.Left {
		b.Left = x
	}
	if x > b.Right {
		b.Right = x
	}
	if y < b.Bottom {
		b.Bottom = y
	}
	if y > b.Top {
		b.Top = y
	}
	return b
}

// Width is negative for an empty box.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height is negative for an empty box.
func (b Box) Height() float64 { return b.Top - b.Bottom }

func (b Box) empty() bool { return !(b.Left <= b.Right && b.Bottom <= b.Top) }

func (b Box) area() float64 { return max(0, b.Width()) * max(0, b.Height()) }

func (b Box) within(clip Box) Box {
	return Box{max(b.Left, clip.Left), max(b.Bottom, clip.Bottom), min(b.Right, clip.Right), min(b.Top, clip.Top)}
}

func (b *Box) has(x, y float64) bool {
	return b.Left <= x && x <= b.Right && b.Bottom <= y && y <= b.Top
}

func (b *Box) holds(inner *Box) bool {
	return b.has(inner.Left, inner.Bottom) && b.has(inner.Right, inner.Top)
}

// Meets reports whether two boxes come within a distance of each other.
func (b *Box) Meets(other *Box, distance float64) bool {
	return b.Bottom <= other.Top+distance && other.Bottom <= b.Top+distance && b.Left <= other.Right+distance && other.Left <= b.Right+distance
}

// Angle is a direction of writing, in 32nds of a turn against the clock.
type Angle uint8

// turns holds the cosine and sine of each angle. Those of right angles are exact.
var turns = func() (turns [32][2]float64) {
	for i := range turns {
		sin, cos := math.Sincos(float64(i) * math.Pi / 16)
		turns[i] = [2]float64{math.Round(cos*1e9) / 1e9, math.Round(sin*1e9) / 1e9}
	}
	return turns
}()

func angleOf(x, y float64) Angle {
	if y == 0 && x > 0 {
		return 0
	}
	turn := math.Round(math.Atan2(y, x) * 16 / math.Pi)
	if math.IsNaN(turn) {
		return 0
	}
	return Angle(int(turn) & 31)
}

// onPage returns where a place along and across the direction is on the page.
func (a Angle) onPage(along, across float64) (x, y float64) {
	cos, sin := turns[a][0], turns[a][1]
	return along*cos - across*sin, along*sin + across*cos
}

// Upright returns a box of the page as it is seen by one who turns the page to
// read text of that direction.
func (a Angle) Upright(b Box) Box {
	if a == 0 {
		return b
	}
	cos, sin := turns[a][0], turns[a][1]
	return (&matrix{cos, -sin, sin, cos, 0, 0}).around(b)
}
