//go:build !amd64 && !arm64

package native

func fastPaths() []Path { return nil }
