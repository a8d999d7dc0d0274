package model

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/plugins/semantic/internal/tokenizer"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/tensor"
)

// maxJSONBytes is four times the tokenizer.json of XLM-RoBERTa.
const maxJSONBytes = 64 << 20

// Published has a model's config.json, tokenizer.json and model.safetensors.
type Published struct{ Config, Tokenizer, Weights guest.Blob }

// packer writes the parts of a packed file in the order of [shape.layOut].
type packer struct {
	shape
	config  *config
	weights *safetensors
	out     guest.Blob
}

// Pack returns a new blob with the file that [Open] reads. The same files always
// give the same bytes. It holds one published tensor in memory at a time.
func Pack(role Role, files Published) (guest.Blob, error) {
	number := slices.Index(roles[:], role)
	if number < 0 {
		return 0, errors.New("the role " + strconv.Quote(string(role)) + " is none of embedder, reranker, reader, referee and judge")
	}
	p := &packer{}
	headRows, err := p.readConfig(files.Config, role)
	if err != nil {
		return 0, inFile("config.json", err)
	}
	if p.weights, err = openSafetensors(files.Weights); err != nil {
		return 0, inFile("model.safetensors", err)
	}
	tables, err := p.packTokenizer(files.Tokenizer)
	if err != nil {
		return 0, inFile("tokenizer.json", err)
	}
	p.role, p.tableBytes = number, len(tables)
	p.out = guest.NewBlob()
	p.write(p.header())
	p.writeWords()
	p.writePositions()
	p.writeNorm("embeddings.LayerNorm")
	for i := range p.layers {
		p.writeLayer("encoder.layer." + strconv.Itoa(i) + ".")
	}
	p.writeHead(role, headRows)
	if p.weights.err != nil {
		return 0, inFile("model.safetensors", p.weights.err)
	}
	p.out.Append(tables)
	return p.out, nil
}

func inFile(name string, err error) error { return errors.New(name + ": " + err.Error()) }

func readJSON(file guest.Blob) ([]byte, error) {
	if file.Size() > maxJSONBytes {
		return nil, errors.New("it is larger than " + strconv.Itoa(maxJSONBytes>>20) + " MiB")
	}
	return file.Bytes(), nil
}

// readConfig also returns the rows of the published head, in their packed order.
func (p *packer) readConfig(file guest.Blob, role Role) (headRows []int, err error) {
	data, err := readJSON(file)
	if err != nil {
		return nil, err
	}
	if p.config, err = readConfig(data); err != nil {
		return nil, err
	}
	p.shape = p.config.shape()
	if err := p.check(); err != nil {
		return nil, err
	}
	if role == Judge {
		return p.config.relationRows()
	}
	return []int{0}, nil
}

func (p *packer) packTokenizer(file guest.Blob) ([]byte, error) {
	data, err := readJSON(file)
	if err != nil {
		return nil, err
	}
	tables, err := tokenizer.Pack(data)
	if err != nil {
		return nil, err
	}
	if tables.Size > p.words || tables.Types > p.types {
		return nil, errors.New("it belongs to another model, since it has more tokens or token types than config.json allows")
	}
	return tables.Bytes, nil
}

// write adds a part, and pads it.
func (p *packer) write(part []byte) {
	p.out.Append(part)
	p.out.Append(make([]byte, padding(p.out.Size())))
}

func (p *packer) writeWords() {
	const name = "embeddings.word_embeddings.weight"
	const rowsAtOnce = 1024
	if !p.weights.expect(name, p.words, p.width) {
		return
	}
	floats := make([]float32, rowsAtOnce*p.width)
	levels := make([]int8, p.width)
	var packed []byte
	for first := 0; first < p.words; first += rowsAtOnce {
		rows := floats[:min(rowsAtOnce, p.words-first)*p.width]
		p.weights.load(rows, name, first*p.width)
		packed = packed[:0]
		for row := range slices.Chunk(rows, p.width) {
			step := tensor.Quantize(levels, row)
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(step))
			for _, level := range levels {
				packed = append(packed, byte(level))
			}
		}
		p.out.Append(packed)
	}
	p.write(nil)
}

func (p *packer) writePositions() {
	positions := p.weights.floats("embeddings.position_embeddings.weight", p.config.Positions, p.width)
	types := p.weights.floats("embeddings.token_type_embeddings.weight", p.config.Types, p.width)
	if p.weights.err != nil {
		return
	}
	positions = positions[p.config.firstPosition()*p.width:][:p.positions*p.width]
	sums := make([]float32, 0, p.types*len(positions))
	for typeRow := range slices.Chunk(types[:p.types*p.width], p.width) {
		for i, v := range positions {
			sums = append(sums, v+typeRow[i%p.width])
		}
	}
	p.write(bytesOf(sums))
}

func (p *packer) writeLayer(prefix string) {
	p.writeMatrix(prefix+"attention.self.query", p.width, p.width)
	p.writeMatrix(prefix+"attention.self.key", p.width, p.width)
	p.writeMatrix(prefix+"attention.self.value", p.width, p.width)
	p.writeMatrix(prefix+"attention.output.dense", p.width, p.width)
	p.writeNorm(prefix + "attention.output.LayerNorm")
	p.writeMatrix(prefix+"intermediate.dense", p.width, p.inner)
	p.writeMatrix(prefix+"output.dense", p.inner, p.width)
	p.writeNorm(prefix + "output.LayerNorm")
}

func (p *packer) writeHead(role Role, rows []int) {
	switch role {
	case Reader:
		p.writeMatrix("qa_outputs", p.width, 2)
	case Reranker, Referee, Judge:
		pooler, head := "pooler.dense", "classifier"
		if p.weights.has("classifier.dense.weight") {
			pooler, head = "classifier.dense", "classifier.out_proj"
		}
		p.writeMatrix(pooler, p.width, p.width)
		p.writeRows(head, rows)
	}
}

func (p *packer) writeMatrix(name string, inputs, outputs int) {
	weights := p.weights.floats(name+".weight", outputs, inputs)
	bias := p.weights.floats(name+".bias", outputs)
	if p.weights.err == nil {
		p.write(tensor.Pack(weights, bias, inputs))
	}
}

// writeRows writes a matrix with its rows in another order.
func (p *packer) writeRows(name string, order []int) {
	weights := p.weights.floats(name+".weight", len(order), p.width)
	bias := p.weights.floats(name+".bias", len(order))
	if p.weights.err != nil {
		return
	}
	var orderedWeights, orderedBias []float32
	for _, row := range order {
		orderedWeights = append(orderedWeights, weights[row*p.width:][:p.width]...)
		orderedBias = append(orderedBias, bias[row])
	}
	p.write(tensor.Pack(orderedWeights, orderedBias, p.width))
}

func (p *packer) writeNorm(name string) {
	gain := p.weights.floats(name+".weight", p.width)
	bias := p.weights.floats(name+".bias", p.width)
	if p.weights.err == nil {
		p.write(tensor.PackNorm(gain, bias))
	}
}
