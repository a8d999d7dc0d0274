package model

import (
	"github.com/spanseal/spanseal/plugins/semantic/internal/tokenizer"
	"github.com/spanseal/spanseal/sdk/go/tensor"
)

// batchFloats bounds the memory of a batch, unless one sequence needs more. A
// larger batch is no faster, and the plugin pays for each page that it touches.
const batchFloats = 3 << 19

// output is which of a sequence's tokens are wanted from the encoder.
type output bool

const (
	everyToken output = false
	firstToken output = true
)

// encode runs the encoder on count sequences, a batch at a time. It hands each
// in turn to use, with a row for each wanted token, which use must not keep.
func (m *Model) encode(count int, sequence func(i int) tokenizer.Sequence, wanted output, use func(i int, s tokenizer.Sequence, rows []float32)) {
	var batch []tokenizer.Sequence
	tokens, done := 0, 0
	flush := func() {
		rows := m.forward(batch, tokens, wanted)
		for _, s := range batch {
			size := m.width
			if wanted == everyToken {
				size *= len(s.Tokens)
			}
			use(done, s, rows[:size])
			rows = rows[size:]
			done++
		}
		batch, tokens = batch[:0], 0
	}
	for i := range count {
		s := sequence(i)
		if tokens > 0 && (tokens+len(s.Tokens))*m.floatsPerToken() > batchFloats {
			flush()
		}
		batch = append(batch, s)
		tokens += len(s.Tokens)
	}
	if tokens > 0 {
		flush()
	}
}

// floatsPerToken counts the two rows that a layer passes on, and what the wider
// of its halves needs: attention, or the feed-forward step.
func (m *Model) floatsPerToken() int { return 2*m.width + max(4*m.width, m.inner) }

// forward returns the encoder's rows for a batch with so many tokens in all.
func (m *Model) forward(batch []tokenizer.Sequence, tokens int, wanted output) []float32 {
	if need := tokens * m.floatsPerToken(); len(m.floats) < need {
		m.floats = make([]float32, max(need, min(2*need, batchFloats)))
	}
	size := tokens * m.width
	x, y, spare := m.floats[:size], m.floats[size:2*size], m.floats[2*size:]
	qkv, mixed := spare[:3*size], spare[3*size:4*size]
	lengths := make([]int32, len(batch))
	at := 0
	for i, s := range batch {
		m.loadWords(x[at:], s)
		m.loadPositions(y[at:], s)
		lengths[i] = int32(len(s.Tokens))
		at += len(s.Tokens) * m.width
	}
	tensor.AddNorm(x, y, m.inputNorm)
	for i, layer := range m.stack {
		tensor.Linear(qkv, x, layer.qkv)
		tensor.Attention(mixed, qkv, lengths, m.heads)
		if wanted == firstToken && i == len(m.stack)-1 {
			// After the last attention, no token depends on another.
			x, mixed = m.keepFirstRows(x, lengths), m.keepFirstRows(mixed, lengths)
			y = y[:len(x)]
		}
		tensor.Linear(y, mixed, layer.output)
		tensor.AddNorm(x, y, layer.attentionNorm)
		wide := spare[:len(x)/m.width*m.inner]
		tensor.LinearGELU(wide, x, layer.up)
		tensor.Linear(y, wide, layer.down)
		tensor.AddNorm(x, y, layer.outputNorm)
	}
	return x
}

func (m *Model) loadWords(rows []float32, s tokenizer.Sequence) {
	stored := make([]float32, m.wordRowBytes()/4)
	levels := bytesOf(stored[1:])
	for i, token := range s.Tokens {
		m.file.Load(bytesOf(stored), m.wordRows+token.ID*m.wordRowBytes())
		scaleLevels(rows[i*m.width:], levels, stored[0])
	}
}

func (m *Model) loadPositions(rows []float32, s tokenizer.Sequence) {
	retyped, end := s.Retyped*m.width, len(s.Tokens)*m.width
	m.file.Load(bytesOf(rows[:retyped]), m.positionRows)
	if retyped < end {
		m.file.Load(bytesOf(rows[retyped:end]), m.positionRows+4*(m.positions*m.width+retyped))
	}
}

// keepFirstRows moves the first row of each sequence to the front.
func (m *Model) keepFirstRows(rows []float32, lengths []int32) []float32 {
	at := 0
	for i, length := range lengths {
		copy(rows[i*m.width:], rows[at:at+m.width])
		at += int(length) * m.width
	}
	return rows[:len(lengths)*m.width]
}
