package project

// Decode reads any other YAML or JSON file that people write by hand, and words
// its mistakes as those of a project file. schemaName is that of a built-in schema.
func Decode(path string, data []byte, schemaName string, model any) error {
	return (&reading{name: path, data: data}).decode(schemaName, model)
}
