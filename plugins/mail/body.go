package main

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	"github.com/spanseal/spanseal/plugins/internal/webpage"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

var (
	errPGP   = errors.New("the email is encrypted with PGP; save a decrypted copy")
	errSMIME = errors.New("the email is encrypted or sealed with S/MIME; save a decrypted copy")
)

// write adds what a mail program shows to the text, and all else to the parts.
func (l *letter) write(e *entity) error {
	switch {
	case e.mediaType == "multipart/encrypted":
		return errPGP
	case strings.HasSuffix(e.mediaType, "pkcs7-mime"):
		return errSMIME
	case strings.HasSuffix(e.mediaType, "pkcs7-signature") || strings.HasSuffix(e.mediaType, "pgp-signature"):
	case e.children != nil:
		for _, child := range e.shown() {
			if err := l.write(child); err != nil {
				return err
			}
		}
	case !e.isBody():
		l.attach(e)
	case e.damage != nil:
		return e.damage
	case e.mediaType == "text/html":
		return l.Read(e.page())
	default:
		return l.writePlain(e)
	}
	return nil
}

func (e *entity) isBody() bool {
	return !e.attached && e.fileName == "" && slices.Contains([]string{"", "text/plain", "text/html"}, e.mediaType)
}

func (e *entity) page() webpage.Page {
	return webpage.Page{File: e.content, Charset: e.declaredCharset()}
}

// shown leaves out all but the best of alternative bodies, and the pictures within a page.
func (e *entity) shown() []*entity {
	var best *entity
	if e.mediaType == "multipart/alternative" {
		for _, child := range slices.Backward(e.children) {
			if child.hasWords() {
				best = child
				break
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(e.children), func(child *entity) bool {
		isPicture := e.mediaType == "multipart/related" && strings.HasPrefix(child.mediaType, "image/") && !child.attached
		return isPicture || best != nil && child != best && (child.isBody() || child.hasWords())
	})
}

// hasWords reports whether there is a body to read, as there is not in HTML
// that is one picture.
func (e *entity) hasWords() bool {
	switch {
	case !e.isBody() || e.damage != nil:
		return slices.ContainsFunc(e.children, (*entity).hasWords)
	case e.mediaType == "text/html":
		var trial webpage.Reader
		err := trial.Read(e.page())
		text, _, _ := trial.Text.Finish()
		return err == nil && len(text) > 0
	}
	return len(bytes.TrimSpace(e.content)) > 0
}

var extensions = map[string]string{
	"message/rfc822": ".eml", "message/global": ".eml", "text/plain": ".txt", "text/html": ".html",
	"text/csv": ".csv", "text/markdown": ".md", "text/calendar": ".ics", "application/pdf": ".pdf",
}

func (l *letter) attach(e *entity) {
	part := abi.Part{Name: l.nameOf(e)}
	content, err := e.content, e.damage
	// Its reader will not see the header that names its encoding.
	if err == nil && strings.HasPrefix(e.mediaType, "text/") && e.declaredCharset() != "" {
		content, err = e.text()
	}
	if err != nil {
		part.Cause = err.Error()
	} else {
		part.File = int(guest.BlobOf(content))
	}
	l.parts = append(l.parts, part)
}

// nameOf returns a file name that no other part has.
func (l *letter) nameOf(e *entity) string {
	name := e.fileName[strings.LastIndexAny(e.fileName, `/\`)+1:]
	extension := path.Ext(name)
	if strings.HasPrefix(e.mediaType, "message/") && !strings.EqualFold(extension, ".eml") {
		extension = "" // the name is a subject
	}
	stem := cmp.Or(outline.Title(strings.TrimSuffix(name, extension)), "attachment")
	extension = cmp.Or(outline.Title(extension), extensions[e.mediaType])
	name = stem + extension
	for n := 2; l.names[name]; n++ {
		name = stem + " (" + strconv.Itoa(n) + ")" + extension
	}
	l.names[name] = true
	return name
}

// writePlain copies a plain body block by block.
func (l *letter) writePlain(e *entity) error {
	text, err := e.text()
	if err != nil {
		return err
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("-----BEGIN PGP MESSAGE-----")) {
		return errPGP
	}
	if strings.EqualFold(e.parameters["format"], "flowed") {
		text = unflow(text, strings.EqualFold(e.parameters["delsp"], "yes"))
	}
	_, blocks := markup.Plain(text)
	firstCell := true
	for i := range blocks.Len() {
		block := blocks.Block(i)
		switch block.Kind {
		case abi.Row, abi.TableHead:
			l.Text.Start(block.Kind, block.Level)
			firstCell = true
			continue
		case abi.Cell:
			if !firstCell {
				l.Text.NextCell()
			}
			firstCell = false
		case abi.Heading:
			l.Text.Start(block.Kind, l.Rank+block.Level)
		default:
			l.Text.Start(block.Kind, block.Level)
		}
		for line := range bytes.Lines(text[block.Span[0]:block.Span[1]]) {
			l.Text.Write(string(line))
			l.Text.LineBreak()
		}
	}
	return nil
}

// unflow joins the lines that the sender's program wrapped, as RFC 3676 marks them.
func unflow(text []byte, deleteSpace bool) (joined []byte) {
	flowing := -1 // how deeply the line that goes on is quoted
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, "\r\n")
		rest := bytes.TrimLeft(line, ">")
		depth := len(line) - len(rest)
		if depth == flowing {
			line = bytes.TrimPrefix(rest, []byte(" "))
		} else {
			joined = append(joined, '\n')
		}
		flowing = -1
		if bytes.HasSuffix(line, []byte(" ")) && len(rest) > 1 && string(rest) != "-- " {
			flowing = depth
		}
		if flowing >= 0 && deleteSpace {
			line = line[:len(line)-1]
		}
		joined = append(joined, line...)
	}
	return joined
}
