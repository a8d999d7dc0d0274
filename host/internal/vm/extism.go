package vm

import (
	"bytes"
	"maps"

	"github.com/spanseal/spanseal/abi"
)

// extismFunctions is the part of Extism's ABI that the kernel hands to the
// host. Each frees the blocks that Extism's own host frees.
var extismFunctions = []hostFunction{
	{"reset", ":", (*call).resetKernel},
	{"config_get", "I:I", (*call).configGet},
	{"var_get", "I:I", (*call).varGet},
	{"var_set", "II:", (*call).varSet},
	{"http_request", "II:I", (*call).httpRequest},
	{"http_status_code", ":i", (*call).httpStatus},
	{"http_headers", ":I", (*call).httpHeaders},
	{"get_log_level", ":i", (*call).logLevel},
	{"log_trace", "I:", logAt("trace")},
	{"log_debug", "I:", logAt("debug")},
	{"log_info", "I:", logAt("info")},
	{"log_warn", "I:", logAt("warn")},
	{"log_error", "I:", logAt("error")},
}

// entryCost is the memory that a var or a created blob takes beyond its bytes.
const entryCost = 64

// block returns a view of a kernel block.
func (c *call) block(handle uint64) []byte {
	return must(c.instance.kernel.Block(c.instance.ctx, handle))
}

// read returns a view of a block, and charges for the bytes.
func (c *call) read(handle uint64) []byte {
	data := c.block(handle)
	c.Charge(uint64(len(data)))
	return data
}

// consume reads a block and frees it. The view is good until the next give.
func (c *call) consume(handle uint64) []byte {
	data := c.read(handle)
	check(c.instance.kernel.Free(c.instance.ctx, handle))
	return data
}

// give puts data in a new block for the plugin.
func (c *call) give(data []byte) uint64 {
	c.Charge(uint64(len(data)))
	return must(c.instance.kernel.Put(c.instance.ctx, data))
}

func (c *call) resetKernel([]uint64) uint64 {
	c.Charge(c.instance.kernel.Clear())
	return 0
}

func (c *call) configGet(args []uint64) uint64 {
	return c.give([]byte(c.instance.pool.plugin.Config[string(c.read(args[0]))]))
}

func (c *call) varGet(args []uint64) uint64 {
	return c.give(c.vars[string(c.consume(args[0]))])
}

// varSet stores a var, or removes it if the value's handle is zero.
func (c *call) varSet(args []uint64) uint64 {
	name, value := string(c.consume(args[0])), c.consume(args[1])
	if !c.ownsVars {
		shared := c.vars
		c.vars, c.ownsVars = make(map[string][]byte, len(shared)), true
		maps.Copy(c.vars, shared)
	}
	if old, found := c.vars[name]; found {
		c.memory -= uint64(entryCost + len(name) + len(old))
		delete(c.vars, name)
	}
	if args[1] != 0 {
		c.take(uint64(entryCost + len(name) + len(value)))
		c.vars[name] = bytes.Clone(value)
	}
	return 0
}

// logLevel asks for every line: a level that the operator chose would change
// what the plugin does.
func (*call) logLevel([]uint64) uint64 {
	const trace = 0
	return trace
}

func logAt(level string) func(*call, []uint64) uint64 {
	return func(c *call, args []uint64) uint64 {
		c.logs.add(level, c.consume(args[0]))
		return 0
	}
}

func (c *call) httpRequest(args []uint64) uint64 {
	head := c.requestHead(c.consume(args[0]))
	reply := c.perform(abi.EffectHTTP, abi.Message{Head: head, Body: c.consume(args[1])})
	c.reply, c.headers = abi.HTTPReply{}, nil
	c.decodeHead(reply.Head, &c.reply)
	return c.give(reply.Body)
}

func (c *call) httpStatus([]uint64) uint64 { return uint64(uint32(c.reply.Status)) }

// httpHeaders keeps the encoded headers, since a plugin pays only for copying
// them and could otherwise make the host encode them again and again.
func (c *call) httpHeaders([]uint64) uint64 {
	if c.headers == nil {
		c.headers = c.encodeHead(c.reply.Headers)
	}
	return c.give(c.headers)
}
