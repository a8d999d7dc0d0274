package tokenizer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/codec"
)

// maxSize is eight times the vocabulary of XLM-RoBERTa.
const maxSize = 1 << 21

// packer gathers the tables of one tokenizer.json.
type packer struct {
	published
	header
	pieces       []piece
	table        *tableWriter
	characterMap []byte
	// markers has the id of each special token, which no text may turn into.
	markers map[string]uint32
}

// Tables are what [Open] reads.
type Tables struct {
	Bytes []byte
	// Size and Types are how many ids and token types a model must have for them.
	Size, Types int
}

// Pack returns the tables of a tokenizer.json.
func Pack(file []byte) (*Tables, error) {
	p := &packer{markers: map[string]uint32{}}
	if err := codec.Unmarshal(file, &p.published); err != nil {
		return nil, errors.New("it is damaged or cut short: " + err.Error())
	}
	for _, step := range []func() error{p.readMarkers, p.readVocabulary, p.readTemplate} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if p.table.crowded {
		return nil, errors.New("too many of its pieces have the same hash")
	}
	p.longestPiece = uint32(p.table.longest)
	p.slots = uint32(len(p.table.slots) / slotBytes)
	p.keyBytes = uint32(len(p.table.keys))
	p.mapBytes = uint32(len(p.characterMap))
	var head []byte
	for _, field := range p.fields() {
		head = binary.LittleEndian.AppendUint32(head, *field)
	}
	tables := &Tables{Bytes: slices.Concat(head, p.table.slots, p.table.keys, p.characterMap), Size: int(p.size), Types: 1}
	if p.has(secondType) {
		tables.Types = 2
	}
	return tables, nil
}

func unsupported(what string) error { return errors.New(what + " is not supported") }

// admit widens the vocabulary to hold an id.
func (p *packer) admit(id uint32) error {
	if id >= maxSize {
		return unsupported("a vocabulary of more than " + strconv.Itoa(maxSize) + " pieces")
	}
	p.size = max(p.size, id+1)
	return nil
}

func (p *packer) readMarkers() error {
	for _, added := range p.AddedTokens {
		if !added.Special {
			return unsupported("the added token " + strconv.Quote(added.Content) + ", which is not special,")
		}
		if err := p.admit(added.ID); err != nil {
			return err
		}
		p.markers[added.Content] = added.ID
	}
	return nil
}

func (p *packer) marker(text string) (uint32, error) {
	id, ok := p.markers[text]
	if !ok {
		return 0, errors.New("it uses " + strconv.Quote(text) + ", which is not among its special tokens")
	}
	return id, nil
}

func (p *packer) readVocabulary() (err error) {
	if p.pieces, err = readPieces(p.Model.Pieces); err != nil {
		return errors.New("its vocabulary is missing or damaged: " + err.Error())
	}
	for _, piece := range p.pieces {
		if err := p.admit(piece.id); err != nil {
			return err
		}
		if piece.text == "" || len(piece.text) > maxKeyBytes {
			return errors.New("piece " + strconv.Itoa(int(piece.id)) + " is empty, or longer than " + strconv.Itoa(maxKeyBytes) + " bytes")
		}
	}
	switch p.Model.Type {
	case "WordPiece":
		return p.readWordPiece()
	case "BPE":
		return p.readBytePairs()
	case "Unigram":
		return p.readUnigram()
	}
	return errors.New("its model is " + strconv.Quote(p.Model.Type) + ", and only WordPiece, BPE and Unigram are supported")
}

// putPieces makes a table of all pieces but the markers.
func (p *packer) putPieces() {
	p.table = newTableWriter(len(p.pieces))
	for _, piece := range p.pieces {
		if _, isMarker := p.markers[piece.text]; !isMarker {
			p.table.put([]byte(piece.text), entry{piece.id, math.Float32bits(piece.score)})
		}
	}
}

func (p *packer) set(option uint32, on bool) {
	if on {
		p.options |= option
	}
}

func (p *packer) readWordPiece() (err error) {
	n := p.Normalizer
	if n.Type != "BertNormalizer" || !n.CleanText || p.PreTokenizer.Type != "BertPreTokenizer" || p.Model.Continuation != continuation {
		return unsupported("WordPiece without BERT's own normaliser, pre-tokeniser and prefix")
	}
	p.family = wordPiece
	p.longestWord = min(p.Model.LongestWord, maxKeyBytes)
	p.set(lowerCase, n.Lowercase)
	p.set(splitIdeographs, n.Ideographs)
	if n.StripAccents == nil {
		n.StripAccents = &n.Lowercase
	}
	p.set(stripAccents, *n.StripAccents)
	p.putPieces()
	p.unknown, err = p.marker(p.Model.Unknown)
	return err
}

func (p *packer) readBytePairs() error {
	pre, model := p.PreTokenizer, p.Model
	if p.Normalizer.Type != "" || pre.Type != "ByteLevel" || pre.AddPrefixSpace || pre.UseRegex != nil && !*pre.UseRegex ||
		model.Continuation != "" || model.WordEnd != "" || model.IgnoreMerges {
		return unsupported("BPE other than RoBERTa's, on bytes and with no normaliser,")
	}
	merges, err := readMerges(model.Merges)
	if err != nil {
		return errors.New("its merges are missing or damaged: " + err.Error())
	}
	p.family = bytePairs
	ids := make(map[string]uint32, len(p.pieces))
	for _, piece := range p.pieces {
		ids[piece.text] = piece.id
	}
	p.table = newTableWriter(256 + len(merges))
	for b, spelling := range byteSpellings() {
		id, ok := ids[string(spelling)]
		if !ok {
			return errors.New("its vocabulary lacks the byte " + strconv.Itoa(b))
		}
		p.table.put([]byte{byte(b)}, entry{id: id})
	}
	for rank, m := range merges {
		left, hasLeft := ids[m.left]
		right, hasRight := ids[m.right]
		merged, hasMerged := ids[m.left+m.right]
		if !hasLeft || !hasRight || !hasMerged {
			return errors.New("merge " + strconv.Itoa(rank) + " has a piece that its vocabulary lacks")
		}
		p.table.put(appendPairKey(nil, left, right), entry{merged, uint32(rank)})
	}
	return nil
}

// byteSpellings returns the character that stands for each byte in a vocabulary
// of BPE: itself if it is visible in Latin-1, or else the next from U+0100 on.
func byteSpellings() (spellings [256]rune) {
	const softHyphen = 0xAD
	spare := rune(0x100)
	for b := range rune(256) {
		if '!' <= b && b <= '~' || b >= '¡' && b != softHyphen {
			spellings[b] = b
			continue
		}
		spellings[b] = spare
		spare++
	}
	return spellings
}

func (p *packer) readUnigram() (err error) {
	steps := p.PreTokenizer.Steps
	if p.Normalizer.Type != "Precompiled" || p.Model.ByteFallback || len(steps) != 2 ||
		steps[0].Type != "WhitespaceSplit" || steps[1].Type != "Metaspace" || steps[1].Replacement != string(wordStart) ||
		!steps[1].AddPrefixSpace && steps[1].PrependScheme != "always" {
		return unsupported("Unigram without XLM-RoBERTa's own normaliser and pre-tokeniser")
	}
	if p.Model.UnknownID == nil || *p.Model.UnknownID >= p.size {
		return errors.New("its vocabulary has no piece for unknown text")
	}
	p.family = unigram
	p.unknown = *p.Model.UnknownID
	const unknownPenalty = 10
	var lowest float32
	for _, piece := range p.pieces {
		lowest = min(lowest, piece.score)
	}
	p.unknownScore = math.Float32bits(lowest - unknownPenalty)
	p.putPieces()
	p.characterMap, err = base64.StdEncoding.DecodeString(p.Normalizer.CharacterMap)
	if err != nil || len(p.characterMap) < 4 || int(binary.LittleEndian.Uint32(p.characterMap)) > len(p.characterMap)-4 {
		return errors.New("its character map is damaged")
	}
	return nil
}

// readTemplate finds the markers that stand around the texts of a pair.
func (p *packer) readTemplate() (err error) {
	post := p.PostProcessor
	first, separator := markerText(post.First), markerText(post.Separator)
	switch post.Type {
	case "BertProcessing":
		p.options |= secondType
	case "RobertaProcessing":
		p.options |= doubleSeparator
	case "TemplateProcessing":
		switch shapeOf(post.Pair) {
		case "M0 A0 M0 B1 M1":
			p.options |= secondType
		case "M0 A0 M0 M0 B0 M0":
			p.options |= doubleSeparator
		default:
			return unsupported("a template for pairs other than BERT's or RoBERTa's")
		}
		first, separator = post.Pair[0].Marker.ID, post.Pair[2].Marker.ID
	default:
		return unsupported("the post-processor " + strconv.Quote(post.Type))
	}
	if p.first, err = p.marker(first); err != nil {
		return err
	}
	p.separator, err = p.marker(separator)
	return err
}

// shapeOf spells a template with M for a marker and A or B for a text, each
// followed by its token type.
func shapeOf(template []templateItem) string {
	shape := make([]string, len(template))
	for i, item := range template {
		switch {
		case item.Marker != nil:
			shape[i] = "M" + strconv.Itoa(item.Marker.Type)
		case item.Text != nil && (item.Text.ID == "A" || item.Text.ID == "B"):
			shape[i] = item.Text.ID + strconv.Itoa(item.Text.Type)
		}
	}
	return strings.Join(shape, " ")
}
