package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
)

func mustRead(t *testing.T, file []byte) outlinetest.Document {
	t.Helper()
	got, err := outlinetest.Extract(t, extract, ".eml", file)
	if err != nil {
		t.Fatalf("%.300q: %v", file, err)
	}
	return got
}

const header = `
  paragraph From: Zoë Müller <zoe@example.org>
  paragraph To: staff@example.org
  paragraph Date: Mon, 04 Jan 2027 09:30:00 +0100`

const plainOutline = "heading Frais de déplacement" + header + `
  lead_in Les employés ne doivent pas :
    item dépenser plus de 40 €
    item voyager en première`

func TestAPlainEmailHoweverItIsSaved(t *testing.T) {
	file := outlinetest.File(t, "plain.eml")
	for _, file := range [][]byte{
		file,
		bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")),
		append([]byte("\uFEFF"), file...),
		append([]byte("From zoe@example.org Mon Jan  4 09:30:00 2027\n"), file...),
	} {
		got := mustRead(t, file)
		outlinetest.Want(t, got.Words, got.Blocks, plainOutline)
		if got.Title != "Frais de déplacement" || got.Parts != nil {
			t.Errorf("%+v", got.ExtractOutput)
		}
	}
}

func TestAlternativesAndAttachments(t *testing.T) {
	got := mustRead(t, outlinetest.File(t, "rich.eml"))
	outlinetest.Want(t, got.Words, got.Blocks, "heading Лимиты"+header+"\n  heading Отель\n    paragraph 40 евро.")
	var parts []string
	for _, part := range got.Parts {
		parts = append(parts, fmt.Sprintf("%s %.14s", part.Name, got.Host.Blob(part.File)))
	}
	want := []string{"Gebühren.csv City;Fee\nKöln;", "terms.pdf %PDF-1", "terms (2).pdf %PDF-2"}
	if len(parts) != 4 || !slices.Equal(parts[:3], want) || got.Parts[3].Name != "attachment.eml" {
		t.Fatalf("got %q", parts)
	}
	forwarded := mustRead(t, got.Host.Blob(got.Parts[3].File))
	outlinetest.Want(t, forwarded.Words, forwarded.Blocks, plainOutline)
}

func TestAnAttachmentThatIsCutShortIsUnread(t *testing.T) {
	file := outlinetest.File(t, "rich.eml")
	got := mustRead(t, file[:len(file)-100])
	if last := got.Parts[len(got.Parts)-1]; last.File != 0 || !strings.Contains(last.Cause, "cut short") || !bytes.Contains(got.Words, []byte("40 евро")) {
		t.Errorf("%+v, after %q", last, got.Words)
	}
}

func multipartOf(subtype string, parts ...string) string {
	return "Content-Type: multipart/" + subtype + "; boundary=" + subtype + "\n\n--" + subtype + "\n" +
		strings.Join(parts, "\n--"+subtype+"\n") + "\n--" + subtype + "--\n"
}

func TestBodies(t *testing.T) {
	for body, want := range map[string]string{
		"Content-Type: text/plain; format=flowed; delsp=yes\n\nAnn wrote:\n> It is  \n> fr \n> ee.\n\nIt is  \nnot.": "paragraph Ann wrote:⏎> It is free.\n  paragraph It is not.",
		"Content-Type: text/plain; charset=us-ascii\n\n5 €":                                                          "paragraph 5 €",
		multipartOf("alternative", "\nWords.", "Content-Type: text/html\n\n<img src=a>"):                             "paragraph Words.",
		multipartOf("signed", "\nWords.", "Content-Type: application/pgp-signature\n\nsigned"):                       "paragraph Words.",
	} {
		got := mustRead(t, []byte("Subject: A\n"+body))
		outlinetest.Want(t, got.Words, got.Blocks, "heading A\n  "+want)
		if got.Parts != nil {
			t.Errorf("%q has parts: %v", body, got.Parts)
		}
	}
}

func TestBadEmailsGetAClearError(t *testing.T) {
	deep := "\nWords."
	for i := range maxDepth + 1 {
		deep = multipartOf(fmt.Sprint("x", i, "x"), deep)
	}
	for body, want := range map[string]string{
		multipartOf("encrypted", "\nVersion: 1", "\nsecret"):                      "encrypted with PGP",
		"\n-----BEGIN PGP MESSAGE-----\nsecret":                                   "encrypted with PGP",
		"Content-Type: application/x-pkcs7-mime; smime-type=enveloped-data\n\nAA": "S/MIME",
		"Content-Type: text/plain; charset=klingon\n\na":                          "unknown encoding (klingon)",
		"\ncaf\xE9": "unknown encoding",
		"Content-Transfer-Encoding: base64\n\n???":                       "base64 cannot be decoded",
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nThe fee is": "cut short",
		"Content-Type: multipart/mixed; boundary=b\n\nWords.":            "not marked",
		"\x00 binary": "not an email",
		deep:          "nest more than 32",
		multipartOf("mixed", slices.Repeat([]string{"\na"}, maxEntities)...): "more than 2,000 parts",
		"\n" + strings.Repeat(" ", maxSize):                                  "larger than 128 MiB",
	} {
		if _, err := outlinetest.Extract(t, extract, ".eml", []byte("Subject: A\n"+body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", body, err, want)
		}
	}
}

func FuzzMail(f *testing.F) {
	f.Add(outlinetest.File(f, "plain.eml"))
	f.Add(outlinetest.File(f, "rich.eml"))
	f.Add([]byte("Subject: A\nContent-Type: text/plain; format=flowed; delsp=yes\n\n> a \n> b\n| c | d |"))
	f.Fuzz(func(t *testing.T, file []byte) { outlinetest.Survives(t, extract, ".eml", file) })
}
