package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
)

const filesystemServer = "@modelcontextprotocol/server-filesystem@2026.8.31"

// relayedMCP puts a command behind spanseal, which keeps its runs under parent.
func relayedMCP(b *testing.B, command []string, parent, cache string) mcpPeer {
	dir, err := os.MkdirTemp(parent, "spanseal-bench")
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { os.RemoveAll(dir) })
	project := fmt.Appendf(nil, "plugins: {files: {mcp: {command: %s}}}", must.Get(json.Marshal(command)))
	must.OK(b, os.WriteFile(filepath.Join(dir, "spanseal.yaml"), project, 0o600))
	options := host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: cache}
	locker := must.Get(host.Open(options))
	must.Get(locker.Lock(b.Context()))
	must.OK(b, locker.Close())
	h := must.Get(host.Open(options))
	server := must.Get(mcp.New(b.Context(), h, mcp.Options{}))
	b.Cleanup(func() { server.Close(); h.Close() })
	peer := newMCPPeer(b, func(in, out *os.File) { _ = server.Serve(context.Background(), in, out) })
	peer.call("finish", []byte(`{"answer": "The checks are compiled before any call is timed."}`))
	return peer
}

// BenchmarkOutsideServer gives the median time of reading a file through the
// reference server, directly and on the record. The contenders take turns, a call
// at a time. "relayed" keeps its journal in memory, and "sync" is what a disk adds.
// "at best" compares the quickest calls, which a busy machine disturbs least.
func BenchmarkOutsideServer(b *testing.B) {
	t := newTable(b, "file\tdirect\trelayed\tadded (target 1ms)\tadded at best\tsync")
	if !t.has("npm") {
		return
	}
	dir := b.TempDir()
	if out, err := exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--prefer-offline", filesystemServer).CombinedOutput(); err != nil {
		b.Skipf("%v\n%s", err, out)
	}
	command := []string{"node", filepath.Join(dir, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), dir}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}).
		Connect(b.Context(), &sdk.CommandTransport{Command: exec.Command(command[0], command[1:]...)}, nil)
	must.OK(b, err)
	defer session.Close()
	cache := b.TempDir()
	b.Setenv("XDG_DATA_HOME", b.TempDir())
	peers := []mcpPeer{{session, b}, relayedMCP(b, command, "/dev/shm", cache), relayedMCP(b, command, "", cache)}
	tools := []string{"read_text_file", "files_read_text_file", "files_read_text_file"}
	for _, size := range []int{64, 4 << 10, 64 << 10} {
		text := strings.Repeat("Invoices are kept for 7 years.\r\n", size/32)
		must.OK(b, os.WriteFile(filepath.Join(dir, "file.txt"), []byte(text), 0o600))
		spent := make([][]time.Duration, len(peers))
		for range 300 {
			for i, peer := range peers {
				var result *sdk.CallToolResult
				spent[i] = append(spent[i], timed(func() { result = peer.call(tools[i], []byte(`{"path":"file.txt"}`)) }))
				if got := result.Content[0].(*sdk.TextContent).Text; got != text {
					b.Fatalf("got %.100q", got)
				}
			}
		}
		direct, relayed := median(spent[0]), median(spent[1])
		t.row("%d B\t%v\t%v\t%v\t%v\t%v", size, direct, relayed, relayed-direct, slices.Min(spent[1])-slices.Min(spent[0]), median(spent[2])-relayed)
	}
}
