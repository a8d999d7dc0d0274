package guest

// Every call starts from the state that initialisation left, so whatever the Go
// runtime sets up on first use would be set up again in each. The heap is left
// alone: growing it costs a call no more than reusing it would, and Go starts
// no collection below 4 MB.
func init() {
	growStack(0)
	openSizeClasses()
}

// growStack makes the stack larger than most calls need, since growing one
// means walking and copying it.
//
//go:noinline
func growStack(i int) byte {
	var frame [24 << 10]byte
	return frame[i]
}

// escaped keeps allocations off the stack.
var escaped struct {
	bytes    []byte
	pointers []*byte
}

// openSizeClasses has the allocator fetch a span for each small size of object,
// with and without pointers.
func openSizeClasses() {
	for size := 8; size <= 512; size += max(8, size/16&^7) {
		escaped.bytes, escaped.pointers = make([]byte, size), make([]*byte, size/8)
	}
}
