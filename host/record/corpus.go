package record

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// CorpusFormat is the format of the listings that are written now. It is
// counted apart from the format of a run.
const CorpusFormat = 2

// Corpus lists a pinned corpus. The digest of its canonical JSON is the
// corpus's own, and depends on content alone.
type Corpus struct {
	Format    int `json:"format"`
	Documents int `json:"documents"`
	// Text holds the documents.
	Text ShardSet `json:"text"`
	// Outlines has the same slots as Text; see abi.ShardBlobs.
	Outlines ShardSet `json:"outlines,omitzero"`
	// Originals holds the files that an extractor was given, unless they are
	// their own text or lie within another.
	Originals  ShardSet          `json:"originals,omitzero"`
	Extraction ExtractionSummary `json:"extraction,omitzero"`
	// Extractors are the functions that were called, sorted.
	Extractors []Ref `json:"extractors,omitempty"`
	// Unread is sorted by path.
	Unread []Unread `json:"unread,omitempty"`
}

// AllShards lists the shards of text, of outlines and of originals.
func (c Corpus) AllShards() []Shard {
	return slices.Concat(c.Text.Shards, c.Outlines.Shards, c.Originals.Shards)
}

// ShardSet spreads documents over slots by the hash of their ids.
type ShardSet struct {
	// Slots is a power of two, and Bytes the size of all the documents.
	Slots int   `json:"slots"`
	Bytes int64 `json:"bytes"`
	// Shards has one entry for each slot that is not empty, in order.
	Shards []Shard `json:"shards"`
}

// Shard is a blob in the format that abi.Shard reads.
type Shard struct {
	Slot int    `json:"slot"`
	Blob Digest `json:"blob"`
	Size int    `json:"size"`
}

// ExtractionSummary is zero if no extractor was called.
type ExtractionSummary struct {
	// Record is the blob that holds the [Extractions].
	Record Digest `json:"record"`
	Calls  int    `json:"calls"`
	Fuel   uint64 `json:"fuel"`
}

// Extractions records every call that turned a file of a corpus into text. It
// leaves out what follows from the rest, such as each call's input.
type Extractions struct {
	Format int `json:"format"`
	// Encoding is the one that the corpus names for text that is not UTF-8.
	Encoding string `json:"encoding,omitzero"`
	// Files is sorted by path.
	Files []Extraction `json:"files"`
}

// Extraction is what became of one file, a range of pages at a time.
type Extraction struct {
	Path string `json:"path"`
	// Part means that the file lies within another, as an attachment does.
	Part bool `json:"part,omitzero"`
	// Supplied means that it is the text of a document which came with its own
	// title, source and metadata, as a line of JSON Lines does.
	Supplied bool `json:"supplied,omitzero"`
	// File and Size are those of the bytes that Function was handed.
	File     Digest `json:"file"`
	Size     int    `json:"size"`
	Function Ref    `json:"function"`
	// Links has the digest of each style sheet that it was handed too, by its id
	// among the originals.
	Links  map[string]Digest `json:"links,omitempty"`
	Ranges []ExtractedRange  `json:"ranges"`
	// Outline is the digest of the ranges' outlines once they are joined.
	Outline Digest `json:"outline,omitzero"`
}

// ExtractedRange is one call. The text and outline that it gave are only in the shards.
type ExtractedRange struct {
	Fuel uint64    `json:"fuel"`
	Logs []abi.Log `json:"logs,omitempty"`
	// Fault leaves the members after it absent.
	Fault  *abi.Fault         `json:"fault,omitzero"`
	Output *abi.ExtractOutput `json:"output,omitzero"`
	// Text and TextSize are absent if the file is its own text.
	Text     Digest `json:"text,omitzero"`
	TextSize int    `json:"text_size,omitzero"`
	// Blocks is how many its outline has.
	Blocks int `json:"blocks,omitzero"`
}

// Unread names a file, or pages of one, whose content the corpus lacks.
type Unread struct {
	// Path is relative to the corpus, with forward slashes.
	Path string     `json:"path"`
	Code UnreadCode `json:"code"`
	// Pages is absent if the whole file is meant.
	Pages []int `json:"pages,omitempty"`
	// Detail is the code of the extractor's fault, and its own text.
	Detail string `json:"detail,omitzero"`
}

// UnreadCode says why content was not read.
type UnreadCode string

// Every reason why content is not read.
const (
	UnreadUnsupported  UnreadCode = "unsupported_file"
	UnreadUnreadable   UnreadCode = "unreadable_file"
	UnreadBinary       UnreadCode = "binary_file"
	UnreadEncoding     UnreadCode = "unknown_encoding"
	UnreadName         UnreadCode = "invalid_file_name"
	UnreadTooLarge     UnreadCode = "file_too_large"
	UnreadLink         UnreadCode = "link_not_followed"
	UnreadNotDocuments UnreadCode = "not_documents"
	UnreadNoText       UnreadCode = "no_text"
	UnreadExtraction   UnreadCode = "extraction_failed"
	UnreadNotPinned    UnreadCode = "extractor_not_pinned"
	UnreadExcluded     UnreadCode = "part_excluded"
	UnreadPartLimit    UnreadCode = "too_many_parts"
)

// Reason words the code and what to do about it; it is empty for an unknown code.
func (c UnreadCode) Reason() string {
	switch c {
	case UnreadUnsupported:
		return "this kind of file is not supported; convert or exclude it"
	case UnreadUnreadable:
		return "it could not be opened; check its permissions"
	case UnreadBinary:
		return "it holds binary data; if it is text, save it as UTF-8"
	case UnreadEncoding:
		return `it is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8, or set the option "encoding", ` +
			"of the command or of the project's corpus, to a name such as windows-1252"
	case UnreadName:
		return "its name is not UTF-8; rename it"
	case UnreadTooLarge:
		return "it is over the limit for one document; split it"
	case UnreadLink:
		return "it is a link, but not to a file that the corpus may hold; copy its target in"
	case UnreadNotDocuments:
		return "it has a line that is not a document, as a log does"
	case UnreadNoText:
		return "there is content but no text, as in a scan; run it through OCR"
	case UnreadExtraction:
		return "its text could not be extracted"
	case UnreadNotPinned:
		return "the lock pins no plugin that reads it; run `spanseal lock`"
	case UnreadExcluded:
		return "it is attached to a file of the corpus, but an exclude glob matches it"
	case UnreadPartLimit:
		return "the attachments of one file are too many, too large or too deeply nested; save them as files"
	}
	return ""
}

// Message words the entry for a finding.
func (u Unread) Message() string {
	message := strconv.Quote(u.Path)
	if len(u.Pages) > 0 {
		message += " (" + pageRanges(u.Pages) + ")"
	}
	message += " was not read: " + u.Code.Reason()
	if u.Detail != "" {
		message += ": " + strconv.Quote(u.Detail)
	}
	return message
}

func pageRanges(pages []int) string {
	if len(pages) == 1 {
		return "page " + strconv.Itoa(pages[0])
	}
	var ranges []string
	for len(pages) > 0 {
		n := 1
		for n < len(pages) && pages[n] == pages[0]+n {
			n++
		}
		text := strconv.Itoa(pages[0])
		if n > 1 {
			text += "-" + strconv.Itoa(pages[n-1])
		}
		ranges, pages = append(ranges, text), pages[n:]
	}
	return "pages " + strings.Join(ranges, ", ")
}
