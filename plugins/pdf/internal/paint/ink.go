package paint

import "math"

// faint is the least opacity, and the least difference of colour, that shows.
const faint = 0.04

// colour is known unless it is a pattern or a special ink.
type colour struct {
	red, green, blue float64
	known            bool
}

var paper = colour{1, 1, 1, true}

func (c colour) like(other colour) bool {
	return c.known && other.known &&
		math.Abs(c.red-other.red) < faint && math.Abs(c.green-other.green) < faint && math.Abs(c.blue-other.blue) < faint
}

func (c colour) dark() bool { return c.known && c.red+c.green+c.blue < 1 }

func (c colour) pale() bool { return c.known && min(c.red, c.green, c.blue) > 0.8 }

// ink is what fills or strokes.
type ink struct {
	colour
	opacity float64
	// direct says that the colour space's numbers are grey, RGB or CMYK.
	direct, pattern bool
}

// set runs an operator of colour.
func (i *ink) set(operator []byte, c *content) {
	switch operator[0] | 0x20 {
	case 'c': // cs
		family := string(c.name(0))
		if space := c.resource("ColorSpace", 0); space.Exists() {
			family = space.Name() + space.At(0).Name()
		}
		switch family {
		case "DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased":
			i.direct = true
		default:
			i.direct = false
		}
		i.colour, i.pattern = colour{known: i.direct}, family == "Pattern"
		return
	case 'g', 'r', 'k':
		i.direct, i.pattern = true, false
	}
	first, second, third, black := c.number(0), c.number(1), c.number(2), c.number(3)
	switch len(c.Operands) {
	case 1:
		i.colour = colour{first, first, first, i.direct}
	case 3:
		i.colour = colour{first, second, third, i.direct}
	case 4:
		i.colour = colour{(1 - first) * (1 - black), (1 - second) * (1 - black), (1 - third) * (1 - black), i.direct}
	default:
		i.colour = colour{}
	}
}
