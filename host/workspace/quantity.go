package workspace

import "github.com/spanseal/spanseal/host/internal/project"

// ParseCount reads a whole number as the project file does: 5_000_000 or 5e6.
func ParseCount(text string) (uint64, error) { return project.ParseCount(text) }

// ParseSize reads a number of bytes as the project file does: 500kB or 64MiB.
func ParseSize(text string) (uint64, error) { return project.ParseSize(text) }
