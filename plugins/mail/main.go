// Command mail is the plugin that reads an email and hands back its attachments.
package main

import (
	"bytes"
	"errors"
	"net/mail"
	"runtime/debug"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/webpage"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

const maxSize = 128 << 20

// A call's memory is dropped when it ends, so few need the collector.
func init() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(512 << 20) // half of what a plugin has by default
}

//go:wasmexport extract
func extract() int32 { return guest.Extract(read) }

// letter is an email as far as it has been read.
type letter struct {
	webpage.Reader
	parts []abi.Part
	names map[string]bool
}

func read(in abi.ExtractInput) (out abi.ExtractOutput, err error) {
	file := guest.Blob(in.File)
	if file.Size() > maxSize {
		return out, errors.New("the email is larger than 128 MiB")
	}
	message, err := mail.ReadMessage(bytes.NewReader(bytes.TrimLeft(file.Bytes(), "\uFEFF\r\n")))
	if err != nil || message.Header.Get("From")+message.Header.Get("To")+message.Header.Get("Subject") == "" {
		return out, errors.New("the file is not an email, or its header is damaged")
	}
	root, err := new(parser).parse(message.Header, message.Body, 0)
	if err != nil {
		return out, err
	}
	l := letter{names: map[string]bool{}}
	l.Rank = 1
	subject := l.writeHeader(message.Header)
	if err := l.write(root); err != nil {
		return out, err
	}
	l.Title = outline.Title(subject)
	return l.Output(l.parts), nil
}

// writeHeader makes the subject a heading that governs the whole email, and returns it.
func (l *letter) writeHeader(header mail.Header) string {
	subject := decodeWords(header.Get("Subject"))
	l.Text.Start(abi.Heading, 1)
	l.Text.Write(subject)
	for _, name := range []string{"From", "To", "Cc", "Date"} {
		if value := header.Get(name); value != "" {
			l.Text.Start(abi.Paragraph, 0)
			l.Text.Write(name + ": " + decodeWords(value))
		}
	}
	// The header does not introduce a list with which the body starts.
	l.Text.EndSection(2)
	return subject
}

func main() {}
