package server

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

// plugin is as much of one as a caller learns: not where it came from.
type plugin struct {
	Name      string         `json:"name"`
	Version   string         `json:"version"`
	Summary   string         `json:"summary,omitzero"`
	Module    record.Digest  `json:"module,omitzero"`
	Functions []abi.Function `json:"functions"`
}

// plugins lists those that can be loaded and that the caller may use, among
// the named or else among all.
func (s *Server) plugins(x *exchange, names ...string) (usable []plugin, err error) {
	listed, err := s.host.Plugins(x.life, names...)
	for _, p := range listed {
		if p.Problem != "" {
			s.options.Log.Warn("plugin left out", "plugin", p.Name, "error", p.Problem)
			continue
		}
		if !p.Reaches || x.who.HasPlugin(p.Name) {
			usable = append(usable, plugin{p.Name, p.Version, p.Summary, p.Module, p.Functions})
		}
	}
	return usable, err
}

func (s *Server) listPlugins(x *exchange) error {
	plugins, err := s.plugins(x)
	if err != nil {
		return err
	}
	return x.reply(map[string]any{"plugins": plugins})
}

func (s *Server) call(x *exchange) error {
	var request struct {
		Plugin   string         `json:"plugin"`
		Function string         `json:"function"`
		Input    jsontext.Value `json:"input"`
		Bytes    []byte         `json:"input_base64"`
		Seed     *uint64        `json:"seed"`
	}
	err := x.decode(&request)
	if err != nil {
		return err
	}
	call := host.Call{Plugin: request.Plugin, Function: request.Function, Input: request.Input}
	switch {
	case request.Input == nil:
		call.Input = request.Bytes
	case request.Bytes != nil:
		return refuse(http.StatusUnprocessableEntity, "invalid_request", `a request has "input" or "input_base64", not both`)
	case request.Input.Kind() == '"':
		if call.Input, err = jsontext.AppendUnquote(nil, request.Input); err != nil {
			return err
		}
	}
	if err := s.checkCallee(x, call); err != nil {
		return err
	}
	runner, err := s.catalog.shared(x.life, s.catalog.defaults)
	if err != nil {
		return err
	}
	if request.Seed != nil {
		runner = runner.WithSeed(*request.Seed)
	}
	result, err := runner.Call(x.life, call)
	if err != nil {
		return fmt.Errorf("calling %s.%s: %w", call.Plugin, call.Function, err)
	}
	return s.made(x, result)
}

func (s *Server) checkCallee(x *exchange, call host.Call) error {
	plugins, err := s.plugins(x, call.Plugin)
	if err != nil {
		return err
	}
	if len(plugins) == 0 {
		return refuse(http.StatusUnprocessableEntity, "no_such_plugin", "there is no plugin of that name").advise("GET /v1/plugins lists them")
	}
	if !slices.ContainsFunc(plugins[0].Functions, func(f abi.Function) bool { return f.Name == call.Function }) {
		return refuse(http.StatusUnprocessableEntity, "no_such_function", "plugin %q has no function of that name", call.Plugin).advise("GET /v1/plugins lists them")
	}
	return nil
}
