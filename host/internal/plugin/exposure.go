package plugin

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Reads reports whether the host itself hands a function the text of documents.
// Other tools get only what a step or a reasoner passes them.
func Reads(function abi.Function) bool {
	return function.Kind != abi.KindTool || len(function.Extracts) > 0
}

// Exposure warns if the plugin is granted the network, and sees document text
// in a workflow, or if it is an MCP server. Otherwise it returns "".
func (r *Resolved) Exposure(workflow record.Workflow) string {
	if r.Server != nil {
		return r.serverExposure()
	}
	var hosts []string
	for _, grant := range r.Grants.HTTP {
		hosts = append(hosts, grant.Host)
	}
	if len(hosts) == 0 || !r.seesText(workflow) {
		return ""
	}
	slices.Sort(hosts)
	return fmt.Sprintf("%s will see the text of documents, and can send it to %s", r.Name, strings.Join(slices.Compact(hosts), ", "))
}

func (r *Resolved) seesText(workflow record.Workflow) bool {
	// An extractor takes part without being named.
	if slices.ContainsFunc(r.Contract.Description.Functions, func(f abi.Function) bool { return len(f.Extracts) > 0 }) {
		return true
	}
	// Once one step has had evidence, its output may hold that too.
	spread := false
	for _, step := range workflow.Steps {
		sees := bytes.Contains(step.Input, []byte("${evidence")) || spread && bytes.Contains(step.Input, []byte("${steps"))
		spread = spread || sees
		if sees && step.Tool.Plugin() == r.Name {
			return true
		}
	}
	workflow.Steps = nil
	for ref := range workflow.Parts() {
		if ref.Plugin() == r.Name {
			return true
		}
	}
	return false
}
