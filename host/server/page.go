package server

import (
	"bytes"
	"crypto/rand"
	"embed"
	"net/http"
	"path"
)

//go:embed page/index.html page/icon.svg page/*.js page/style
var pageFiles embed.FS

// assetTypes does not come from package mime, whose table the machine may change.
var assetTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

// page sends the shell, which holds nothing of the server's. A report that it
// frames inherits its policy, so the script lends that report's style the nonce.
func page(x *exchange) error {
	shell, err := pageFiles.ReadFile("page/index.html")
	if err != nil {
		return err
	}
	nonce := rand.Text()
	x.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+nonce+"'; connect-src 'self'; "+
		"frame-src blob:; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'")
	return x.send("text/html; charset=utf-8", bytes.Replace(shell, []byte("{{nonce}}"), []byte(nonce), 1))
}

func pageAsset(x *exchange) error {
	name := x.request.PathValue("file")
	content, err := pageFiles.ReadFile("page/" + name)
	contentType, known := assetTypes[path.Ext(name)]
	if err != nil || !known {
		return refuse(http.StatusNotFound, "not_found", "the page has no such file")
	}
	return x.send(contentType, content)
}
