package record

// Plan is the graph of a run's steps.
type Plan struct {
	ID     string `json:"id,omitzero"`
	SpecID string `json:"spec_id"`
	// Nodes are in the order in which they are applied, so each follows all
	// that it needs.
	Nodes []Node `json:"nodes"`
}

// NodeKind is what a step does.
type NodeKind string

// Kinds of node.
const (
	Understand NodeKind = "understand" // binds the plan to the spec
	Gather     NodeKind = "gather"     // asks the retrievers
	UseTool    NodeKind = "tool"       // calls a tool
	Derive     NodeKind = "derive"     // asks the reasoner
	Verify     NodeKind = "verify"     // checks and disposes of its claims
	Finalize   NodeKind = "finalize"   // makes the answer
)

// Node is one step. Its id covers those of the nodes that it needs, and so
// everything that leads to it.
type Node struct {
	ID   string   `json:"id,omitzero"`
	Kind NodeKind `json:"kind"`
	// Approved marks a node that was planned before anything ran. The others
	// were requested by the reasoner.
	Approved bool     `json:"approved,omitzero"`
	Needs    []string `json:"needs,omitempty"`
	// Functions are those that the step calls, in order.
	Functions []Ref `json:"functions,omitempty"`

	SpecID string `json:"spec_id,omitzero"`
	Query  string `json:"query,omitzero"`
	TopK   int    `json:"top_k,omitzero"`
	// Name is the workflow's or the reasoner's name for a tool call or search.
	Name string `json:"name,omitzero"`
	// Input is JSON, kept as text so that it stays exact: a template in an
	// approved node, the request itself in another. Blob holds raw input.
	Input string `json:"input,omitzero"`
	Blob  Digest `json:"blob,omitzero"`
	// Round counts the reasoner's turns, and Request its requests in one turn.
	Round   int `json:"round,omitzero"`
	Request int `json:"request,omitzero"`
}

// WithID returns the node with its content id.
func (n Node) WithID() Node {
	n.ID = ""
	n.ID = contentID("node", n)
	return n
}

// NewPlan returns the plan made of nodes, with its content id.
func NewPlan(specID string, nodes []Node) Plan {
	ids := make([]string, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	id := sortedContentID("plan", struct {
		Nodes  []string `json:"nodes"`
		SpecID string   `json:"spec_id"`
	}{ids, specID})
	return Plan{ID: id, SpecID: specID, Nodes: nodes}
}
