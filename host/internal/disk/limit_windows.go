package disk

// OpenFileLimit returns how many files the process may have open.
func OpenFileLimit() int { return 1 << 24 }
