package contract

// Warm compiles the schemas that the functions' kinds prescribe, which their
// first calls would otherwise wait for.
func (c *Contract) Warm() {
	for _, described := range c.Description.Functions {
		if f, found := c.Function(described.Name); found && f.input.kind != nil {
			f.input.kind()
			f.output.kind()
		}
	}
}
