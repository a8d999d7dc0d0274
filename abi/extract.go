package abi

// ExtractInput asks a tool for the text of a file. The call has no effects
// and no seed, and the host caches its result.
type ExtractInput struct {
	// File is a blob number, and Extension is in lower case with its dot.
	File      int    `json:"file"`
	Extension string `json:"extension"`
	// FirstPage counts from one. A format without pages has a single page.
	FirstPage int `json:"first_page"`
	MaxPages  int `json:"max_pages"`
	// Links are those of an earlier [ExtractOutput.Links] that the corpus has.
	Links []Part `json:"links,omitempty"`
}

// ExtractOutput describes the text of a range of pages.
type ExtractOutput struct {
	// Text is the number of a created blob that holds UTF-8.
	Text int `json:"text"`
	// Outline is the number of a created blob that holds the text's [Outline].
	Outline int `json:"outline,omitzero"`
	// Pages is how many the whole file has.
	Pages    int       `json:"pages"`
	Title    string    `json:"title,omitzero"`
	Sections []Section `json:"sections,omitempty"`
	// Unread lists the pages in the range that gave no text although they
	// have content, as scans do.
	Unread []int `json:"unread,omitempty"`
	// Parts are the files within this one, such as attachments. The host reads
	// each as a document of its own, or lists it as unread.
	Parts []Part `json:"parts,omitempty"`
	// Links are the paths of the style sheets that the file refers to, from its
	// folder, or after a "/" from the corpus's. If the corpus has any that the call
	// was not handed, the host makes it again with those too.
	Links []string `json:"links,omitempty"`
}

// Part is a file within another, or one that another links to.
type Part struct {
	// Name has the extension that chooses its reader.
	Name string `json:"name"`
	// File is the number of its blob. It is zero if the part's content
	// could not be had, and then Cause says why.
	File  int    `json:"file,omitzero"`
	Cause string `json:"cause,omitzero"`
}

// Section says where in its file the text from Start up to the next section
// stands.
type Section struct {
	Start int `json:"start"`
	Page  int `json:"page,omitzero"`
	// Label is the page's own number, such as "iv", if that differs from Page.
	Label string `json:"label,omitzero"`
	Slide int    `json:"slide,omitzero"`
	Sheet string `json:"sheet,omitzero"`
	// Heading is for a text without an outline.
	Heading string `json:"heading,omitzero"`
}
