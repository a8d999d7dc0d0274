package native

import (
	"context"
	"runtime"
	"slices"

	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// A job of a linear layer has at most so many rows and weights, so that its
// levels stay in the cache and it ends soon after it is cancelled.
const (
	jobRows    = 8 * tileRows
	jobWeights = 1 << 22
)

// layer is the operands of [spec.Linear].
type layer struct {
	out, x          []float32
	matrix          []byte
	inputs, outputs int
	gelu            bool
}

// Linear is [spec.Linear].
func Linear(ctx context.Context, out, x []float32, matrix []byte, inputs, outputs int, gelu bool) error {
	return Current().linear(ctx, layer{out, x, matrix, inputs, outputs, gelu})
}

func (p Path) linear(ctx context.Context, l layer) error {
	rows := len(l.x) / l.inputs
	// Several jobs for each core let the cores finish together.
	height := min(jobRows, roundUp(rows/(4*runtime.GOMAXPROCS(0))+1, tileRows))
	width := roundUp(jobWeights/l.inputs, maxTileColumns)
	across := parts(l.outputs, width)
	return spread(ctx, parts(rows, height)*across, func(job int, s *scratch) {
		top, left := job/across*height, job%across*width
		part := l
		part.x = l.x[top*l.inputs : min(top+height, rows)*l.inputs]
		part.out = l.out[top*l.outputs+left:]
		part.matrix = l.matrix[spec.MatrixSize(l.inputs, left):]
		part.outputs = min(width, l.outputs-left)
		if p.kernels != nil {
			p.linearJob(part, l.outputs, s)
			return
		}
		for r := range len(part.x) / l.inputs {
			spec.Linear(part.out[r*l.outputs:], part.x[r*l.inputs:][:l.inputs], part.matrix, l.inputs, part.outputs, l.gelu)
		}
	})
}

// linearJob computes a part of a layer, whose rows of results are stride floats apart.
func (k *kernels) linearJob(l layer, stride int, s *scratch) {
	rows, panelSize := len(l.x)/l.inputs, spec.PanelSize(l.inputs)
	tiles := k.quantizeTiles(l, s)
	tileSize := spec.MatrixSize(l.inputs, k.tileColumns)
	for left := 0; left < l.outputs; left += k.tileColumns {
		panels, columns := l.matrix[left/spec.PanelOutputs*panelSize:], min(k.tileColumns, l.outputs-left)
		if len(panels) < tileSize {
			copy(sized(&s.panels, tileSize), panels)
			panels = s.panels
		}
		for top := 0; top < rows; top += tileRows {
			to, t := l.out[top*stride+left:], tiles[top/tileRows]
			if top+tileRows <= rows && columns == k.tileColumns {
				k.tile(&to[0], 4*stride, t.levels, t.count, &panels[0], panelSize, &s.steps[top], &s.excess[top])
				continue
			}
			k.tile(&s.tile[0], 4*maxTileColumns, t.levels, t.count, &panels[0], panelSize, &s.steps[top], &s.excess[top])
			for r := range min(tileRows, rows-top) {
				copy(to[r*stride:][:columns], s.tile[r*maxTileColumns:])
			}
		}
	}
	if l.gelu {
		for r := range rows {
			k.geluRow(l.out[r*stride:][:l.outputs], s)
		}
	}
}

// tileLevels is the levels of one tile's rows, as the kernel takes them.
type tileLevels struct {
	levels *byte
	count  int
}

func (k *kernels) quantizeTiles(l layer, s *scratch) (tiles [jobRows / tileRows]tileLevels) {
	rows, groups := len(l.x)/l.inputs, spec.Groups(l.inputs)
	size := roundUp(l.inputs, run) * tileRows
	all := sized(&s.levels, parts(rows, tileRows)*size)
	for t := range parts(rows, tileRows) {
		levels := all[t*size:][:size]
		for within := range min(tileRows, rows-t*tileRows) {
			r := t*tileRows + within
			s.steps[r], s.excess[r] = k.quantizeRow(&levels[within*spec.GroupInputs], l.x[r*l.inputs:][:l.inputs], s)
		}
		tiles[t] = tileLevels{&levels[0], groups}
		if k.stretched {
			cut := sized(&s.stretches[t], 2*groups*(stretchHead+groupBytes))
			tiles[t] = tileLevels{&cut[0], stretches(cut, levels[:groups*groupBytes])}
		}
	}
	return tiles
}

// quantizeRow is [spec.Quantize]. A row that is not finite gets arbitrary
// levels, which its step of NaN hides.
func (k *kernels) quantizeRow(levels *byte, x []float32, s *scratch) (step float32, excess uint32) {
	if len(x)%run != 0 {
		padded := sized(&s.row, roundUp(len(x), run))
		clear(padded[copy(padded, x):])
		x = padded
	}
	k.largest(&x[0], len(x), &s.ints)
	step, s.scalar = spec.Steps(slices.Max(s.ints[:]))
	k.quantize(levels, &x[0], len(x), &s.scalar, &s.ints)
	for _, sum := range s.ints {
		excess += spec.Excess * sum
	}
	return step, excess
}

func (k *kernels) geluRow(x []float32, s *scratch) {
	whole := len(x) / run * run
	if whole > 0 {
		k.gelu(&x[0], whole, &geluTerms[0])
	}
	if copy(s.floats[:], x[whole:]) > 0 {
		k.gelu(&s.floats[0], run, &geluTerms[0])
		copy(x[whole:], s.floats[:])
	}
}
