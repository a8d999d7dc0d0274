package hostcall

import "unsafe"

// block is a handle to memory that the host holds; zero is none. The host
// takes over a block that it is handed, and the guest one that it is given.
type block uint64

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env alloc
func alloc(size uint64) block

//go:wasmimport extism:host/env free
func free(b block)

//go:wasmimport extism:host/env length
func length(b block) uint64

//go:wasmimport extism:host/env error_set
func errorSet(message block)

//go:wasmimport extism:host/env config_get
func configGet(key block) block

//go:wasmimport extism:host/env var_get
func varGet(key block) block

//go:wasmimport extism:host/env var_set
func varSet(key, value block)

//go:wasmimport extism:host/env http_request
func httpRequest(head, body block) block

//go:wasmimport extism:host/env http_status_code
func httpStatusCode() int32

//go:wasmimport extism:host/env http_headers
func httpHeaders() block

//go:wasmimport extism:host/env log_debug
func logDebug(text block)

//go:wasmimport extism:host/env log_info
func logInfo(text block)

//go:wasmimport extism:host/env log_warn
func logWarn(text block)

//go:wasmimport extism:host/env log_error
func logError(text block)

func give(data []byte) block {
	if len(data) == 0 {
		return 0
	}
	b := alloc(uint64(len(data)))
	writeBlock(b, data)
	return b
}

func giveText(text string) block { return give(unsafe.Slice(unsafe.StringData(text), len(text))) }

func take(b block) ([]byte, bool) {
	if b == 0 {
		return nil, false
	}
	data := make([]byte, length(b))
	readBlock(b, data)
	free(b)
	return data, true
}

// Input returns the call's input.
func Input() []byte {
	data := make([]byte, inputLength())
	readInput(data)
	return data
}

// Error says why the call failed.
func Error(message string) { errorSet(giveText(message)) }

// Config returns a config value.
func Config(key string) ([]byte, bool) { return take(configGet(giveText(key))) }

// Var returns a variable.
func Var(key string) ([]byte, bool) { return take(varGet(giveText(key))) }

// SetVar sets a variable, or removes it if value is empty.
func SetVar(key string, value []byte) { varSet(giveText(key), give(value)) }

// Log records a line.
func Log(level Level, text string) {
	switch line := giveText(text); level {
	case LevelDebug:
		logDebug(line)
	case LevelInfo:
		logInfo(line)
	case LevelWarn:
		logWarn(line)
	case LevelError:
		logError(line)
	}
}

// HTTP sends a request. head and headers are JSON.
func HTTP(head, body []byte) (status int, headers, reply []byte) {
	reply, _ = take(httpRequest(give(head), give(body)))
	headers, _ = take(httpHeaders())
	return int(httpStatusCode()), headers, reply
}
