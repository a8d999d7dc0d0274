package plugin

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Outside returns a plugin that runs outside the sandbox. Its description
// and config stand in the run's identity in place of code.
func Outside(kind record.PluginKind, description abi.Description, config map[string]string, functions map[string]Handler) (*Resolved, error) {
	description.ABI = abi.Version
	for key, value := range config {
		if err := contract.RefuseCredential(key, value); err != nil {
			return nil, hint.Wrap(fmt.Errorf("plugin %q: %w", description.Name, err), "keep it in the handler's own variables, or rename the key")
		}
	}
	described, err := record.Marshal(description)
	if err != nil {
		return nil, err
	}
	configured, err := record.Marshal(config)
	if err != nil {
		return nil, err
	}
	resolved := &Resolved{Blobs: record.Blobs{}, Handlers: functions}
	resolved.Plugin = record.Plugin{
		Name: description.Name, Version: description.Version, Kind: kind,
		Description: resolved.Blobs.Add(described), Config: resolved.Blobs.Add(configured),
	}
	if resolved.Contract, err = rules.ContractOf(resolved.Plugin, resolved.Blobs); err == nil {
		err = resolved.Contract.CheckConfig(config)
	}
	if err != nil {
		return nil, fmt.Errorf("plugin %q: %w", description.Name, err)
	}
	for _, function := range description.Functions {
		if functions[function.Name] == nil || function.Index != "" || len(function.Extracts) > 0 {
			return nil, fmt.Errorf("plugin %q: function %q needs a handler, and only a module can index or extract", description.Name, function.Name)
		}
	}
	return resolved, nil
}
