package record

import "github.com/spanseal/spanseal/abi"

// Server says how an outside MCP server is reached: by a command or at a URL.
// Its values name secrets by their placeholders, and hold none.
type Server struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`
	// Only, if not empty, names the tools that are used. The rest are ignored.
	Only []string `json:"only,omitempty"`
}

// Equal reports whether two servers have the same settings.
func (s Server) Equal(other Server) bool { return digestOf(s) == digestOf(other) }

// LockedServer is a server that an operator has approved, with its tools by name.
type LockedServer struct {
	Server
	Tools map[string]ServerTool `json:"tools"`
}

// Digest returns the digest of the pin's canonical JSON.
func (s LockedServer) Digest() Digest { return digestOf(s) }

// ServerTool is what a server says of one of its tools.
type ServerTool struct {
	Description string `json:"description,omitzero"`
	// Input is the schema of the arguments, and Output that of structured results.
	Input  abi.JSON `json:"input,omitzero"`
	Output abi.JSON `json:"output,omitzero"`
}

// Equal reports whether two tools have the same description and schemas.
func (t ServerTool) Equal(other ServerTool) bool { return digestOf(t) == digestOf(other) }
