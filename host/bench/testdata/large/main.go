// Command large is a WASI command that echoes its input, and links enough real
// code to weigh about 20 MB.
package main

import (
	"archive/zip"
	"database/sql"
	"debug/elf"
	"encoding/xml"
	"go/importer"
	"go/types"
	"html/template"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/pprof"
	"net/rpc"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tetratelabs/wazero"
)

var linked = []any{
	zip.NewReader, sql.Open, elf.Open, xml.Unmarshal, importer.ForCompiler, types.NewChecker,
	template.New, jpeg.Decode, http.ListenAndServeTLS, pprof.Index, rpc.DialHTTP, mcp.NewServer, wazero.NewRuntime,
}

func main() {
	if _, err := io.Copy(os.Stdout, os.Stdin); err != nil {
		panic(linked)
	}
}
