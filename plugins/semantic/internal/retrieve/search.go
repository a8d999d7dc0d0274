package retrieve

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen Notes

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/language"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// wordsWeight is what a full score of BM25 adds to a cosine.
const wordsWeight = 0.4

// muchOfCorpus is one passage in five. Any corpus has a few, such as code or lists
// of names, that are in no language.
const muchOfCorpus = 5

// mostNoted is how many passages the notes rank.
const mostNoted = 48

// Notes stand beside lexical's, in one object.
type Notes struct {
	// WordsOnly says why the hits were found without embeddings, if they were.
	WordsOnly string `json:"semantic_words_only,omitzero"`
	// Passages are the best of the corpus, best first.
	Passages []Passage `json:"semantic_passages"`
}

// Passage is a passage by its [framed.Key], with its cosine and its joined score.
type Passage struct {
	Key    uint32  `json:"key"`
	Cosine float64 `json:"cosine"`
	Score  float64 `json:"score"`
}

// shardIndex locates the parts of an index.
type shardIndex struct {
	words.Blob
	wordsSize, passages int
}

// Load reads from lexical's part.
func (x shardIndex) Load(dst []byte, offset int) { x.Blob.Load(dst, headerSize+offset) }

// Search ranks the chunks of a corpus, each by its best passage and its words.
// doubt says why much of the search went by words alone, if it did.
func Search(embedder Embedder, in abi.SearchInput, open func(number int) words.Blob) (out abi.SearchOutput, doubt string, err error) {
	s := searcher{indexes: make([]shardIndex, len(in.Shards))}
	shardOf, passages := map[int]int{}, 0
	for i, shard := range in.Shards {
		if shard.Index == nil {
			return out, "", errors.New("a shard has no index")
		}
		var header [headerSize]byte
		blob := open(*shard.Index)
		blob.Load(header[:], 0)
		s.indexes[i] = shardIndex{blob, int(order.Uint32(header[:])), int(order.Uint32(header[4:]))}
		shardOf[*shard.Index] = i
		passages += s.indexes[i].passages
	}
	var join func(int, []float32)
	switch {
	case passages == 0:
		s.notes.WordsOnly = "the corpus is not embedded"
	case !language.KnownQuestion(embedder, in.Query):
		s.notes.WordsOnly = "the embedder does not know the language of the query"
	default:
		s.scale, s.query = quantise(embedder.Embed([]string{in.Query})[0])
		join = s.join
	}
	out, err = words.Search(in, func(number int) words.Blob {
		if i, isIndex := shardOf[number]; isIndex {
			return s.indexes[i]
		}
		return open(number)
	}, join)
	if err != nil {
		return out, "", err
	}
	s.keepBest()
	own, err := codec.Marshal(&s.notes)
	if err != nil {
		return out, "", err
	}
	out.Notes = slices.Concat(out.Notes[:len(out.Notes)-len("}")], abi.JSON(","), own[len("{"):])
	switch {
	case passages == 0 && len(in.Shards) > 0:
		doubt = "The corpus was searched by words alone: none of it is embedded, as happens past 8 MiB of text."
	// Where there are hits for a foreign query, the reasoner says so.
	case s.unknown*muchOfCorpus > passages, passages > 0 && join == nil && len(out.Hits) == 0:
		doubt = "The models do not know the language of the question or of some documents, so those were searched by words alone."
	}
	return out, doubt, nil
}

type searcher struct {
	indexes []shardIndex
	query   []byte
	scale   float32
	notes   Notes
	// unknown counts the passages in a language that the embedder does not know.
	unknown int
	// floor is the score that a passage must beat to be noted.
	floor float64
}

// join adds the cosine of each chunk's best passage to its weighted BM25. A chunk
// in an unknown language keeps its BM25 whole, since it has nothing else.
func (s *searcher) join(shard int, scores []float32) {
	const batch = 256 // vectors
	x, size := s.indexes[shard], scaleSize+len(s.query)
	rows, vectors := make([]byte, x.passages*rowSize), make([]byte, batch*size)
	x.Load(rows, x.wordsSize)
	byWords := slices.Clone(scores)
	joined := -1 // the last chunk whose score has been replaced
	for i := range x.passages {
		if i%batch == 0 {
			x.Load(vectors[:min(batch, x.passages-i)*size], x.wordsSize+len(rows)+i*size)
		}
		row, vector := rows[i*rowSize:], vectors[i%batch*size:][:size]
		chunk, scale := int(order.Uint32(row)), math.Float32frombits(order.Uint32(vector))
		if scale == 0 {
			s.unknown++
			continue
		}
		cosine := float64(scale*s.scale) * float64(dot(s.query, vector[scaleSize:]))
		score := cosine + wordsWeight*float64(byWords[chunk])
		if chunk != joined || float32(score) > scores[chunk] {
			joined, scores[chunk] = chunk, float32(score)
		}
		s.note(Passage{order.Uint32(row[4:]), cosine, score})
	}
}

func dot(a, b []byte) (sum int32) {
	b = b[:len(a)]
	for i, x := range a {
		sum += int32(int8(x)) * int32(int8(b[i]))
	}
	return sum
}

func (s *searcher) note(p Passage) {
	if p.Score <= s.floor {
		return
	}
	p.Cosine, p.Score = math.Round(p.Cosine*1e4)/1e4, math.Round(p.Score*1e4)/1e4
	s.notes.Passages = append(s.notes.Passages, p)
	if len(s.notes.Passages) == 4*mostNoted {
		s.keepBest()
		s.floor = s.notes.Passages[mostNoted-1].Score
	}
}

func (s *searcher) keepBest() {
	slices.SortStableFunc(s.notes.Passages, func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) })
	s.notes.Passages = s.notes.Passages[:min(len(s.notes.Passages), mostNoted)]
}
