package answer

import (
	"slices"

	"github.com/spanseal/spanseal/host/record"
)

// outsideDoubts names the MCP servers that a run has called.
func outsideDoubts(run *record.Run) []Doubt {
	var servers []string
	for call := range run.Trace.Calls() {
		if plugin, _ := run.Meta.Descriptor.Plugin(call.Function.Plugin()); plugin.Kind == record.PluginMCP {
			servers = append(servers, plugin.Name)
		}
	}
	if len(servers) == 0 {
		return nil
	}
	slices.Sort(servers)
	return []Doubt{{"outside_sandbox", count(len(servers), "call") + " ran outside the sandbox, in an MCP server whose word is taken as recorded: " + someOf(servers) + "."}}
}
