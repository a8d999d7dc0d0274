package layout

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
)

// Slide is what one slide shows.
type Slide struct {
	Title  string
	Shapes []Shape
	// Notes are the speaker's, and Furniture is the footer, the date and the number.
	Notes, Furniture []Block
	Pictures         bool
}

// Shape is some blocks, or a group of other shapes, at a place on a slide.
type Shape struct {
	Rect
	Blocks []Block
	Group  []Shape
}

// Rect is a rectangle. Index 0 runs to the right, and index 1 down.
type Rect struct{ Start, Size [2]float64 }

// Outside reports whether a rectangle lies wholly off a slide of that size.
func (r Rect) Outside(slide [2]float64) bool {
	for axis, size := range slide {
		if size > 0 && (r.Start[axis] >= size || r.Start[axis]+r.Size[axis] < 0) {
			return true
		}
	}
	return false
}

// Overlaps reports whether two rectangles have a point in common.
func (r Rect) Overlaps(other Rect) bool {
	for axis := range r.Start {
		if r.Start[axis] > other.Start[axis]+other.Size[axis] || other.Start[axis] > r.Start[axis]+r.Size[axis] {
			return false
		}
	}
	return true
}

// Bounds returns the smallest rectangle around some shapes.
func Bounds(shapes []Shape) (bounds Rect) {
	for i, shape := range shapes {
		if i == 0 {
			bounds = shape.Rect
		}
		for axis, start := range shape.Start {
			end := max(bounds.Start[axis]+bounds.Size[axis], start+shape.Size[axis])
			bounds.Start[axis] = min(bounds.Start[axis], start)
			bounds.Size[axis] = end - bounds.Start[axis]
		}
	}
	return bounds
}

// Slide writes a slide. One without a title stands under no heading.
func (d *Document) Slide(number int, slide Slide) {
	shapes := inOrder(slide.Shapes)
	if slide.Title == "" && len(shapes) == 0 && slide.Pictures {
		d.Unread("slide "+strconv.Itoa(number), "it has pictures and no text")
	}
	d.Section(abi.Section{Slide: number}, slide.Title)
	for _, shape := range shapes {
		d.Write(shape.Blocks)
		d.EndList()
	}
	d.Write(Aside(slide.Notes))
	d.Write(Furniture(slide.Furniture))
}

// inOrder returns the shapes that have text, as they are read. A group stays together.
func inOrder(shapes []Shape) (ordered []Shape) {
	for i := range shapes {
		shapes[i].Group = inOrder(shapes[i].Group)
	}
	shapes = slices.DeleteFunc(shapes, func(shape Shape) bool { return len(shape.Blocks)+len(shape.Group) == 0 })
	order(shapes, 0)
	for _, shape := range shapes {
		if len(shape.Blocks) > 0 {
			ordered = append(ordered, shape)
		}
		ordered = append(ordered, shape.Group...)
	}
	return ordered
}

// order sorts shapes as they are read. It cuts them into rows or into columns,
// whichever has the wider gap, and then does the same to each of those.
func order(shapes []Shape, depth int) {
	const across, down, maxDepth = 0, 1, 32
	if len(shapes) < 2 {
		return
	}
	widestAcross := slices.Max(sortAndMeasure(shapes, across))
	gaps := sortAndMeasure(shapes, down)
	if widestAcross > max(0, slices.Max(gaps)) {
		gaps = sortAndMeasure(shapes, across)
	}
	widest := slices.Max(gaps)
	if !(widest > 0) || depth == maxDepth {
		return
	}
	start := 0
	for i, gap := range gaps {
		if gap >= widest/2 {
			order(shapes[start:i+1], depth+1)
			start = i + 1
		}
	}
	order(shapes[start:], depth+1)
}

// sortAndMeasure sorts shapes along an axis, and returns the free space after
// each but the last. Boxes are larger than their text, so they may overlap a little.
func sortAndMeasure(shapes []Shape, axis int) []float64 {
	const overlap = 0.02
	slices.SortStableFunc(shapes, func(a, b Shape) int { return cmp.Compare(a.Start[axis], b.Start[axis]) })
	gaps, end := make([]float64, len(shapes)-1), shapes[0].Start[axis]
	for i := range gaps {
		end = max(end, shapes[i].Start[axis]+float64(shapes[i].Size[axis]*(1-overlap)))
		gaps[i] = shapes[i+1].Start[axis] - end
	}
	return gaps
}
