//go:build !wasm

// Package hostcall is the kit's only way to the host: imports in WebAssembly,
// and elsewhere whatever stands in for the host in a test.
package hostcall

// Host is what a guest can ask for. The package has a function for each method.
type Host interface {
	Input() []byte
	Output(data []byte)
	Error(message string)
	Config(key string) ([]byte, bool)
	Var(key string) ([]byte, bool)
	SetVar(key string, value []byte)
	Log(level Level, text string)
	HTTP(head, body []byte) (status int, headers, reply []byte)
	BlobSize(blob int) int64
	BlobRead(blob int, offset int64, dst []byte)
	BlobCreate() int
	BlobWrite(blob int, offset int64, src []byte)
	FileOpen(name string) int
	// BlobBytes is how the tensor functions read a blob in place.
	BlobBytes(blob int) []byte
}

// Fake stands in for the host.
var Fake Host

func host() Host {
	if Fake == nil {
		panic("there is no host outside WebAssembly; in a test, call guesttest.New first")
	}
	return Fake
}

// Input returns the call's input.
func Input() []byte { return host().Input() }

// Output sets the call's output.
func Output(data []byte) { host().Output(data) }

// Error says why the call failed.
func Error(message string) { host().Error(message) }

// Config returns a config value. Without a host there is none, so that a
// package can read its config while it initialises.
func Config(key string) ([]byte, bool) {
	if Fake == nil {
		return nil, false
	}
	return Fake.Config(key)
}

// Var returns a variable.
func Var(key string) ([]byte, bool) { return host().Var(key) }

// SetVar sets a variable, or removes it if value is empty.
func SetVar(key string, value []byte) { host().SetVar(key, value) }

// Log records a line, if there is a host.
func Log(level Level, text string) {
	if Fake != nil {
		Fake.Log(level, text)
	}
}

// HTTP sends a request. head and headers are JSON.
func HTTP(head, body []byte) (status int, headers, reply []byte) { return host().HTTP(head, body) }

// BlobSize returns a blob's size.
func BlobSize(blob int) int64 { return host().BlobSize(blob) }

// BlobRead fills dst from a blob.
func BlobRead(blob int, offset int64, dst []byte) { host().BlobRead(blob, offset, dst) }

// BlobCreate returns a new, empty blob.
func BlobCreate() int { return host().BlobCreate() }

// BlobWrite copies src into a blob.
func BlobWrite(blob int, offset int64, src []byte) { host().BlobWrite(blob, offset, src) }
