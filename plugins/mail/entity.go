package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const (
	maxDepth    = 32
	maxEntities = 2000
)

var errCutShort = errors.New("the email is damaged: it is cut short, or its parts are not marked")

// entity is a message or one of its MIME parts.
type entity struct {
	mediaType  string
	parameters map[string]string
	fileName   string
	attached   bool
	// content is decoded. If it could not be, damage says why.
	content  []byte
	damage   error
	children []*entity
}

type parser struct{ entities int }

func (p *parser) parse(header mail.Header, body io.Reader, depth int) (*entity, error) {
	p.entities++
	if p.entities > maxEntities || depth > maxDepth {
		return nil, errors.New("the email has more than 2,000 parts, or they nest more than 32 deep")
	}
	e := &entity{}
	// Bad parameters leave the type, and no type at all means plain text.
	e.mediaType, e.parameters, _ = mime.ParseMediaType(header.Get("Content-Type"))
	if e.mediaType == "" {
		e.mediaType, _, _ = strings.Cut(strings.ToLower(header.Get("Content-Type")), ";")
	}
	disposition, about, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	e.fileName, e.attached = decodeWords(cmp.Or(about["filename"], e.parameters["name"])), disposition == "attachment"
	if !strings.HasPrefix(e.mediaType, "multipart/") {
		e.content, e.damage = decodeTransfer(body, header.Get("Content-Transfer-Encoding"))
		return e, nil
	}
	for parts := multipart.NewReader(body, e.parameters["boundary"]); e.damage == nil; {
		part, err := parts.NextRawPart()
		if err == io.EOF && len(e.children) > 0 { //nolint:errorlint // a wrapped EOF is an early one
			break
		}
		if err != nil {
			return nil, errCutShort
		}
		child, err := p.parse(mail.Header(part.Header), part, depth+1)
		if err != nil {
			return nil, err
		}
		if child.mediaType == "" && e.mediaType == "multipart/digest" {
			child.mediaType = "message/rfc822"
		}
		e.children = append(e.children, child)
		if errors.Is(child.damage, errCutShort) {
			e.damage = errCutShort // what came before it can still be read
		}
	}
	return e, nil
}

func decodeTransfer(body io.Reader, encoding string) ([]byte, error) {
	content, err := io.ReadAll(body)
	if err != nil {
		return nil, errCutShort
	}
	encoding = strings.ToLower(strings.TrimSpace(encoding))
	switch encoding {
	case "", "7bit", "8bit", "binary":
	case "quoted-printable":
		content, err = io.ReadAll(quotedprintable.NewReader(bytes.NewReader(content)))
	case "base64":
		content, err = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(content, "= \t\r\n"))
	default:
		return nil, errors.New("the transfer encoding " + encoding + " is not supported")
	}
	if err != nil {
		return nil, errors.New("the email is damaged: its " + encoding + " cannot be decoded")
	}
	return content, nil
}

// declaredCharset leaves out ASCII, which programs name by default whatever they send.
func (e *entity) declaredCharset() string {
	if strings.EqualFold(e.parameters["charset"], "us-ascii") {
		return ""
	}
	return e.parameters["charset"]
}

// text returns the content in UTF-8.
func (e *entity) text() ([]byte, error) {
	name := e.declaredCharset()
	if name == "" && utf8.Valid(e.content) {
		return e.content, nil
	}
	encoding, known := charset.Lookup(name)
	if encoding == nil || known == "replacement" {
		return nil, errors.New("the text is in an unknown encoding (" + cmp.Or(name, "none is named") + ")")
	}
	return encoding.NewDecoder().Bytes(e.content)
}

var words = mime.WordDecoder{CharsetReader: charset.NewReaderLabel}

// decodeWords decodes a header's =?charset?...?= words, if it can.
func decodeWords(value string) string {
	if decoded, err := words.DecodeHeader(value); err == nil {
		return decoded
	}
	return value
}
