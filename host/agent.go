package host

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
)

// AgentReasoner is the reasoner of a [Conversation].
const AgentReasoner record.Ref = "agent.reason"

// agentRounds bounds the moves of one conversation.
const agentRounds = 25_000

// Agent is who an outside agent says that it is.
type Agent struct {
	Name, Version string
}

func agentPlugin(agent Agent, move plugin.Handler) (*plugin.Resolved, error) {
	if move == nil {
		move = func(context.Context, []byte) ([]byte, error) { return nil, errors.New("no agent is connected") }
	}
	description := abi.Description{
		Name: AgentReasoner.Plugin(), Version: "1",
		Functions: []abi.Function{{Name: AgentReasoner.Function(), Kind: abi.KindReasoner}},
	}
	config := map[string]string{"name": strings.ToValidUTF8(agent.Name, ""), "version": strings.ToValidUTF8(agent.Version, "")}
	return plugin.Outside(record.PluginAgent, description, config, map[string]plugin.Handler{AgentReasoner.Function(): move})
}

// Tool is one that an agent may call.
type Tool struct {
	Ref record.Ref
	abi.Function
	// Outside means that its plugin is granted the network, or is not sandboxed.
	Outside bool
}

// Tools lists those of the runner's preset.
func (r *Runner) Tools(ctx context.Context) (tools []Tool, err error) {
	plugins, err := r.preset.plugins(ctx, record.Workflow{Tools: r.preset.workflow.Tools})
	if err != nil {
		return nil, err
	}
	for _, ref := range r.preset.workflow.Tools {
		resolved := plugins[ref.Plugin()]
		function, found := resolved.Contract.Function(ref.Function())
		if !found {
			return nil, fmt.Errorf("plugin %q has no function %q", ref.Plugin(), ref.Function())
		}
		tools = append(tools, Tool{ref, function.Function, len(resolved.Grants.HTTP) > 0 || resolved.Kind != record.PluginModule})
	}
	return tools, nil
}
