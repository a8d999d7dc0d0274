package record

// Plan is the graph of a run's steps.
type Plan struct {
	ID string `json:"id,omitzero"`
	// Nodes are in the order in which they are applied, so each follows all
	// that it needs.
	Nodes  []Node `json:"nodes"`
	SpecID string `json:"spec_id"`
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
	// Approved marks a node that was planned before anything ran. The others
	// were requested by the reasoner.
	Approved bool `json:"approved,omitzero"`
	// Blob holds a tool's raw input, in place of Input.
	Blob Digest `json:"blob,omitzero"`
	// Functions are those that the step calls, in order.
	Functions []Ref  `json:"functions,omitempty"`
	ID        string `json:"id,omitzero"`
	// Input is JSON, kept as text so that it stays exact: a template in an
	// approved node, the request itself in another.
	Input string   `json:"input,omitzero"`
	Kind  NodeKind `json:"kind"`
	// Name is the workflow's or the reasoner's name for a tool call or search.
	Name  string   `json:"name,omitzero"`
	Needs []string `json:"needs,omitempty"`
	Query string   `json:"query,omitzero"`
	// Request counts the reasoner's requests in one turn, and Round its turns.
	Request int    `json:"request,omitzero"`
	Round   int    `json:"round,omitzero"`
	SpecID  string `json:"spec_id,omitzero"`
	TopK    int    `json:"top_k,omitzero"`
}

// WithID returns the node with its content id.
func (n Node) WithID() Node {
	n.ID = ""
	n.ID = contentID("node", &n)
	return n
}

// NewPlan returns the plan made of nodes, with its content id.
func NewPlan(specID string, nodes []Node) Plan {
	ids := make([]string, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	return Plan{ID: contentID("plan", &planKey{ids, specID}), SpecID: specID, Nodes: nodes}
}

type planKey struct {
	Nodes  []string `json:"nodes"`
	SpecID string   `json:"spec_id"`
}
