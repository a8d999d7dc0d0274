package abi

// IndexInput asks a retriever to index one [Shard]. The call has no effects
// and no seed, and the host caches its result.
type IndexInput struct {
	// Shard is a blob number.
	Shard int `json:"shard"`
	// Outline is as in [ShardBlobs].
	Outline  *int     `json:"outline,omitzero"`
	Chunking Chunking `json:"chunking"`
	// CorpusBytes, for a retriever with a [Function.Piece], is the size of the
	// whole corpus's text, rounded up to a power of two so that it seldom changes.
	CorpusBytes int64 `json:"corpus_bytes,omitzero"`
}

// Chunking holds a spec's wishes for passages. What is absent is the
// retriever's choice.
type Chunking struct {
	ChunkChars   *int `json:"chunk_chars,omitzero"`
	OverlapChars *int `json:"overlap_chars,omitzero"`
}

// IndexOutput names the blob that the call created as its index.
type IndexOutput struct {
	Index int `json:"index"`
	// Pieces may name another, a [Shard]. The host calls [Function.Piece] on the
	// text of each of its parts, and appends the outputs to the index in order.
	// It caches each, so an edit costs only the pieces that it changes.
	Pieces *int `json:"pieces,omitzero"`
}

// SearchInput is what a retriever is asked.
type SearchInput struct {
	Query string `json:"query"`
	TopK  int    `json:"top_k"`
	// Constraints are the spec's, less corpus_path.
	Constraints JSON `json:"constraints"`
	// Shards is the pinned corpus, in order; empty if the run has none.
	Shards []ShardBlobs `json:"shards"`
}

// ShardBlobs gives the blob numbers of a [Shard] and of its index.
type ShardBlobs struct {
	Text int `json:"text"`
	// Index is absent if the retriever has no index function.
	Index *int `json:"index,omitzero"`
	// Outline is a [Shard] that has, under a document's id, the rows of its
	// [Outline] that overlap its part in Text. Spans and parents count within
	// the whole document, and the part's Offset is where its rows start in the
	// whole outline. A document that is not there has no known structure. It is
	// absent unless the function asks for outlines and the shard has any.
	Outline *int `json:"outline,omitzero"`
}

// SearchOutput holds a retriever's hits, best first.
type SearchOutput struct {
	Hits []Hit `json:"hits"`
	// Notes go to the reasoner untouched, such as how rare each query term is.
	Notes JSON `json:"notes,omitzero"`
}

// Hit is a passage. From the pinned corpus it has a Span, and the host cuts
// the bytes; from anywhere else it has Text instead.
type Hit struct {
	DocID string  `json:"doc_id"`
	Span  *Span   `json:"span,omitzero"`
	Score float64 `json:"score"`

	Text     string `json:"text,omitzero"`
	Title    string `json:"title,omitzero"`
	Source   string `json:"source,omitzero"`
	Metadata JSON   `json:"metadata,omitzero"`
}
