package host

import (
	"fmt"
	"io"
	"os"

	"github.com/spanseal/spanseal/host/internal/yamljson"
	"github.com/spanseal/spanseal/host/record"
)

// ReadSpec reads a spec from a file of JSON or YAML.
func ReadSpec(path string) (record.Spec, error) {
	file, err := os.Open(path)
	if err != nil {
		return record.Spec{}, err
	}
	defer file.Close()
	return DecodeSpec(path, file)
}

// DecodeSpec reads a spec in JSON or YAML. name is for messages.
func DecodeSpec(name string, r io.Reader) (record.Spec, error) {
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
