package relay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/record"
)

// tools lists the server's tools: all, or those among only.
func (l *link) tools(ctx context.Context, only []string, limit time.Duration) (map[string]record.ServerTool, error) {
	listed, err := exchange(ctx, l, limit, func(ctx context.Context) (listed []*sdk.Tool, err error) {
		for tool, err := range l.session.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			}
			listed = append(listed, tool)
		}
		return listed, nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing its tools: %w", err)
	}
	tools := map[string]record.ServerTool{}
	for _, tool := range listed {
		tools[tool.Name] = record.ServerTool{Description: l.secrets.Scrub(tool.Description), Input: l.schemaOf(tool.InputSchema), Output: l.schemaOf(tool.OutputSchema)}
	}
	for _, name := range only {
		if _, found := tools[name]; !found {
			return nil, hint.Wrap(fmt.Errorf("the server has no tool %q", name), "it has %.64q", slices.Sorted(maps.Keys(tools)))
		}
	}
	maps.DeleteFunc(tools, func(name string, _ record.ServerTool) bool { return len(only) > 0 && !slices.Contains(only, name) })
	if len(tools) == 0 {
		return nil, errors.New("the server has no tools")
	}
	return tools, nil
}

func (l *link) schemaOf(decoded any) abi.JSON {
	if decoded == nil {
		return nil
	}
	text, _ := record.Marshal(decoded) // it came as JSON
	return abi.JSON(l.secrets.Scrub(string(text)))
}

// Compare returns an error that says how a server's tools depart from their pins.
func Compare(pinned, listed map[string]record.ServerTool) error {
	names := maps.Clone(pinned)
	maps.Copy(names, listed)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		was, wasPinned := pinned[name]
		is, isListed := listed[name]
		switch {
		case !wasPinned:
			changes = append(changes, fmt.Sprintf("%.64q is new", name))
		case !isListed:
			changes = append(changes, fmt.Sprintf("%q is gone", name))
		case was.Description != is.Description:
			changes = append(changes, fmt.Sprintf("%q has another description", name))
		case !was.Equal(is):
			changes = append(changes, fmt.Sprintf("%q has another schema", name))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return hint.Wrap(fmt.Errorf("the server's tools differ from the lock: %.1000s", strings.Join(changes, ", ")),
		"if the change is meant, approve it with `spanseal lock`, which shows it")
}

// outputOf returns a result as a reader would quote it: its text, or its structured
// content if it has nothing else. expected is the schema of that, or nil.
func outputOf(result *sdk.CallToolResult, expected *schema.Schema) (string, error) {
	var parts []string
	for _, content := range result.Content {
		parts = append(parts, textOf(content, len(result.Content) == 1))
	}
	text := strings.Join(parts, "\n")
	if result.IsError {
		return "", errors.New(text)
	}
	if expected == nil && (len(parts) > 0 || result.StructuredContent == nil) {
		return text, nil
	}
	structured, err := record.Marshal(result.StructuredContent)
	if err == nil && expected != nil {
		err = expected.Validate(structured)
	}
	if err != nil {
		return "", fmt.Errorf("the result does not fit the tool's output schema: %w", err)
	}
	if len(parts) == 0 {
		return string(structured), nil
	}
	return text, nil
}

// textOf gives the bytes of an image or another file only if that is alone. Among
// text they would keep all of it from being cited.
func textOf(content sdk.Content, alone bool) string {
	var data []byte
	switch content := content.(type) {
	case *sdk.TextContent:
		return content.Text
	case *sdk.ResourceLink:
		return content.URI
	case *sdk.ImageContent:
		data = content.Data
	case *sdk.AudioContent:
		data = content.Data
	case *sdk.EmbeddedResource:
		if content.Resource == nil {
			return ""
		}
		if data = content.Resource.Blob; data == nil {
			return content.Resource.Text
		}
	}
	if alone {
		return string(data)
	}
	return fmt.Sprintf("[%d bytes that are not text were left out]", len(data))
}
