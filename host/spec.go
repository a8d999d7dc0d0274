package host

import (
	"fmt"
	"io"

	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
)

// ReadSpec reads a spec in JSON or YAML. name is for messages.
func ReadSpec(name string, r io.Reader) (record.Spec, error) {
	data, err := io.ReadAll(io.LimitReader(r, yamljson.MaxSize+1))
	if err == nil {
		data, err = yamljson.ToJSON(name, data)
	}
	if err != nil {
		return record.Spec{}, err
	}
	spec, err := record.ParseSpec(data)
	if err != nil {
		return record.Spec{}, fmt.Errorf("%s: %w", name, err)
	}
	return spec, nil
}
