package answer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Origin says where a text comes from: a span of a pinned document, or a call.
type Origin struct {
	// Where words all the rest, as in `lease.pdf, page 3, under “Rent”, bytes 20–61`.
	Where      string    `json:"where"`
	EvidenceID string    `json:"evidence_id,omitzero"`
	DocID      string    `json:"doc_id,omitzero"`
	DocSpan    *abi.Span `json:"doc_span,omitzero"`
	Title      string    `json:"title,omitzero"`
	Source     string    `json:"source,omitzero"`
	Metadata   abi.JSON  `json:"metadata,omitzero"`
	// Page counts from one, and LastPage is set if the text ends on another. Their
	// labels are the numbers printed on them, where those differ.
	Page          int    `json:"page,omitzero"`
	PageLabel     string `json:"page_label,omitzero"`
	LastPage      int    `json:"last_page,omitzero"`
	LastPageLabel string `json:"last_page_label,omitzero"`
	Slide         int    `json:"slide,omitzero"`
	Sheet         string `json:"sheet,omitzero"`
	// Heading is the nearest above the text.
	Heading string `json:"heading,omitzero"`
	// Frame is the blocks that govern the text's meaning, outermost first.
	Frame []FrameBlock `json:"frame"`
	// CallID is the call that gave the text, and Function what it called.
	CallID   string     `json:"call_id,omitzero"`
	Function record.Ref `json:"function,omitzero"`
}

// FrameBlock is a heading, a lead-in, an item, a term or a table's head.
type FrameBlock struct {
	Kind    abi.BlockKind `json:"kind"`
	DocSpan abi.Span      `json:"doc_span"`
	// Quote is the text there, less any that is withdrawn. It has an ellipsis where
	// a very long block is clipped.
	Quote string `json:"quote"`
}

// origin places a span of evidence. The empty span names only its document.
func origin(item *rules.Item, span abi.Span) Origin {
	o := Origin{
		EvidenceID: item.ID, DocID: item.DocID, Title: item.Title, Source: item.Source,
		Metadata: item.Metadata, CallID: item.Call, Function: item.Function,
	}
	if item.Span != nil && span.Len() > 0 {
		o.DocSpan = new(span.Shift(item.Span[0]))
		o.locate(item.Sections)
		for _, block := range item.Frame(span) {
			o.Frame = append(o.Frame, FrameBlock{block.Kind, block.Span.Shift(item.Span[0]), block.Text})
			if block.Kind == abi.Heading {
				o.Heading = block.Text
			}
		}
	}
	o.Where = o.where()
	return o
}

func (o *Origin) locate(sections []abi.Section) {
	for _, section := range sections {
		switch {
		case section.Start <= o.DocSpan[0]:
			o.Page, o.PageLabel, o.Slide, o.Sheet, o.Heading = section.Page, section.Label, section.Slide, section.Sheet, section.Heading
		case section.Start < o.DocSpan[1] && section.Page > o.Page:
			o.LastPage, o.LastPageLabel = section.Page, section.Label
		}
	}
}

func (o *Origin) where() string {
	var parts []string
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(o.DocID != "", "%s", o.DocID)
	add(o.Title != "" && o.Title != o.Heading, "“%s”", o.Title)
	add(o.Page > 0, "%s", o.pages())
	add(o.Slide > 0, "slide %d", o.Slide)
	add(o.Sheet != "", "sheet “%s”", o.Sheet)
	add(o.Heading != "" && o.Heading != o.Sheet, "under “%s”", o.Heading)
	if o.DocSpan != nil {
		add(true, "bytes %d–%d", o.DocSpan[0], o.DocSpan[1])
	}
	add(o.Function != "", "the result of %s", o.Function)
	return strings.Join(parts, ", ")
}

// pages gives the place in the file, which a viewer goes to, and then the numbers
// that a reader sees.
func (o *Origin) pages() string {
	places, labels := fmt.Sprint("page ", o.Page), cmp.Or(o.PageLabel, strconv.Itoa(o.Page))
	if o.LastPage > 0 {
		places = fmt.Sprintf("pages %d–%d", o.Page, o.LastPage)
		labels += "–" + cmp.Or(o.LastPageLabel, strconv.Itoa(o.LastPage))
	}
	if o.PageLabel == "" && o.LastPageLabel == "" {
		return places
	}
	return places + " (numbered " + labels + ")"
}
