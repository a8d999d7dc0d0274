package abi

// DescriptionSection names the custom section that holds a module's
// [Description] as JSON, so that one digest covers code and contract.
const DescriptionSection = "spanseal.description"

// Description says what a module offers and what it asks for.
type Description struct {
	ABI       int        `json:"abi"`
	Name      string     `json:"name"`
	Version   string     `json:"version"`
	License   string     `json:"license,omitzero"`
	Summary   string     `json:"summary,omitzero"`
	Functions []Function `json:"functions"`
	// Interface is [HyperMCP] if the functions are not exports, but tools that the
	// module serves as hyper-mcp expects.
	Interface string `json:"interface,omitzero"`
	// Config is a JSON Schema for the object of config strings.
	Config JSON `json:"config,omitzero"`
	// Wants is a request to the operator, never a grant. The host "*" asks for
	// whichever hosts the operator chooses.
	Wants Grants `json:"wants,omitzero"`
}

// HyperMCP is a value of [Description.Interface]. It needs sandbox profile 2.
const HyperMCP = "hyper-mcp"

// Kind is the part that a function plays in a run.
type Kind string

// The four kinds of function.
const (
	KindTool      Kind = "tool"
	KindRetriever Kind = "retriever"
	KindReasoner  Kind = "reasoner"
	KindCheck     Kind = "check"
)

// Format is how a function's input or output is written.
type Format string

// Formats. Only tools may use text.
const (
	FormatJSON Format = "json"
	FormatText Format = "text"
)

// Function describes one export.
type Function struct {
	Name    string `json:"name"`
	Kind    Kind   `json:"kind"`
	Summary string `json:"summary,omitzero"`
	// InputFormat and OutputFormat default to JSON.
	InputFormat  Format `json:"input_format,omitzero"`
	OutputFormat Format `json:"output_format,omitzero"`
	// Input and Output are JSON Schemas that hold beside the kind's own. Text
	// is validated as a JSON string.
	Input  JSON `json:"input,omitzero"`
	Output JSON `json:"output,omitzero"`
	// Index, on a retriever, names the export that turns an [IndexInput] into
	// an [IndexOutput], once for each shard of the corpus.
	Index string `json:"index,omitzero"`
	// Piece, beside Index, names the export that does the costly part of
	// indexing: see [IndexOutput.Pieces]. It takes and gives any bytes.
	Piece string `json:"piece,omitzero"`
	// PieceFiles names the plugin's files that Piece can open. Its results stay
	// cached when any other file changes.
	PieceFiles []string `json:"piece_files,omitzero"`
	// Outline, on a retriever, a reasoner or a check, asks for the structure of
	// documents beside their text: see [ShardBlobs] and [Evidence].
	Outline bool `json:"outline,omitzero"`
	// Extracts, on a tool, lists the file extensions (".pdf") that it turns
	// from an [ExtractInput] into an [ExtractOutput].
	Extracts []string `json:"extracts,omitzero"`
}
