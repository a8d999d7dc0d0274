package abi

// IndexInput asks a retriever to index one [Shard]. The call has no effects
// and no seed, and the host caches its result.
type IndexInput struct {
	// Shard is a blob number.
	Shard    int      `json:"shard"`
	Chunking Chunking `json:"chunking"`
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

// ExtractInput asks a tool for the text of a file. The call has no effects
// and no seed, and the host caches its result.
type ExtractInput struct {
	// File is a blob number, and Extension is in lower case with its dot.
	File      int    `json:"file"`
	Extension string `json:"extension"`
	// FirstPage counts from one. A format without pages has a single page.
	FirstPage int `json:"first_page"`
	MaxPages  int `json:"max_pages"`
}

// ExtractOutput describes the text of a range of pages.
type ExtractOutput struct {
	// Text is the number of a created blob that holds UTF-8.
	Text int `json:"text"`
	// Pages is how many the whole file has.
	Pages    int       `json:"pages"`
	Title    string    `json:"title,omitzero"`
	Sections []Section `json:"sections,omitempty"`
	// Unread lists the pages in the range that gave no text although they
	// have content, as scans do.
	Unread []int `json:"unread,omitempty"`
}

// Section says on which page or under which heading the text from Start up to
// the next section stands.
type Section struct {
	Start   int    `json:"start"`
	Page    int    `json:"page,omitzero"`
	Heading string `json:"heading,omitzero"`
}
