package server

import (
	"crypto/rand"
	_ "embed"
	"strings"
)

var (
	//go:embed page/index.html
	pageHTML string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// page sends the shell, which holds nothing of the server's. A report that it
// frames inherits its policy, so the script lends that report's style the nonce.
func page(x *exchange) error {
	nonce := rand.Text()
	x.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'nonce-"+nonce+"'; connect-src 'self'; "+
		"frame-src blob:; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'")
	return x.send("text/html; charset=utf-8", []byte(strings.Replace(pageHTML, "{{nonce}}", nonce, 1)))
}

func asset(contentType, content string) func(*exchange) error {
	return func(x *exchange) error { return x.send(contentType+"; charset=utf-8", []byte(content)) }
}
