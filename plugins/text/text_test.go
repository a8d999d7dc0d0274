package main

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
)

func mustRead(t *testing.T, extension string, file []byte) outlinetest.Document {
	t.Helper()
	got, err := outlinetest.Extract(t, extract, extension, file)
	if err != nil {
		t.Fatalf("%.200q: %v", file, err)
	}
	return got
}

func TestFilesThatMisleadAReader(t *testing.T) {
	for name, want := range map[string]string{
		"md-adults.md": `paragraph The maximum dose for adults is 4000 mg a day.`,
		"md-vendor.md": `paragraph Acme is a vendor. The bank account of vendor Acme is 00-1234.`,
		"md-myths.md":  "heading Myths\n  paragraph Refunds are paid in cash.",
		"md-near-miss.md": `
heading Leave
  paragraph Parental leave requests go to HR. Annual leave is 25 days. Sick leave is 10 days. Study leave is 5 days.`,
		"md-board.md": `
heading Terms
  heading Payment
    paragraph If Customer fails to pay any Fees on time, Supplier may charge interest on past due amounts at 1.5% per month.
  heading Board
    paragraph The board shall be composed of nine (9) members.
  heading Bereavement
    paragraph You can take ten days of bereavement leave for the death of an immediate family member.`,
		"md-comment-block.md": `
heading Expenses
withdrawn <!--⏎Draft, not approved.⏎⏎The meal allowance is 90 euros a day.⏎-->
  paragraph Meals are covered up to 40 euros.
  paragraph ~~The taxi limit is 200 euros.~~ Taxis are no longer reimbursed. «~~The taxi limit is 200 euros.~~»`,
		"md-do-not.md": `
heading Handling customer data
  heading Do
    item Lock your screen when you leave your desk.
  heading Do not
    item Copy customer records to a personal USB drive.
    item Share your password with your manager.`,
		"md-table.md": `
heading Retention
  table_head Record|Purpose|Kept for
    row Badge logs|These are used to investigate break-ins.|90 days
    row Payslips|These are used for tax audits.|Seven years
    row CCTV footage|This is used to protect the premises.|30 days
    row Job applications|These are used for hiring.|Six months`,
		"md-two-lists.md": `
heading Gifts
  lead_in _These are not ok:_
    item Golf weekends
    item Spa days
  lead_in _These are ok for customers:_
    item Branded mugs
    item A modest lunch`,
		"txt-blank-form.txt": `
heading Supplier checklist
  lead_in Has the supplier passed a security audit?
    field Yes
    field No
    field Not applicable`,
		"txt-windows-1252.txt": "heading Parking rules\n  paragraph A café permit costs €40 a month.",
		"libreoffice.csv": `
heading Hotel limits
  table_head City|Limit|Note
    row London|220,5|Zone 1; breakfast "included"
    row Paris|190`,
		"csv-title-semicolons.csv": `
heading Hotel limits 2027
  table_head City|Hotel limit|Meals
    row London|220,50|45
    row Paris|190|40`,
	} {
		t.Run(name, func(t *testing.T) {
			file := outlinetest.File(t, name)
			if strings.Contains(name, "1252") { // as the host does
				file, _ = charmap.Windows1252.NewDecoder().Bytes(file)
			}
			got := mustRead(t, filepath.Ext(name), file)
			outlinetest.Want(t, got.Words, got.Blocks, want)
			if ownBytes := got.Text == 0; ownBytes == (filepath.Ext(name) == ".csv") {
				t.Errorf("the text is blob %d", got.Text)
			}
		})
	}
}

func TestTablesAsTheyAreSaved(t *testing.T) {
	const plain = "table_head City|Limit\n  row Oslo|1,5\n  row Rome|2"
	for file, want := range map[string]string{
		"City,Limit\nOslo,\"1,5\"\nRome,2":                        plain,
		"\uFEFFsep=|\r\nCity|Limit\r\nOslo|1,5\r\nRome|2\r\n":     plain,
		"City;Limit\rOslo;1,5\rRome;2\r":                          plain,
		";;;\n;City;;Limit;\n;;;\n;Oslo;;1,5;\n\n;Rome;;2\n;;;\n": plain,
		"City\tLimit\nOslo\t1,5\nRome\t2":                         plain,
		"City, Limit\nOslo, \"1,5\"\nRome, =\"2\"":                plain,

		"Limit\n1,5\n2,25":                         "table_head Limit\n  row 1,5\n  row 2,25",
		"Oslo,15\nRome,20":                         "row Oslo|15\nrow Rome|20",
		",2026\nOslo,15\nRome,20":                  "table_head |2026\n  row Oslo|15\n  row Rome|20",
		"a,b,c\n\"x\ny\",,5\" disk\nz\nw,1,2,3":    "table_head a|b|c\n  row x y||5\" disk\n  row z\n  row w|1|2|3",
		"a\tb\n\"Big\" deal\t1":                    "table_head a|b\n  row \"Big\" deal|1",
		"Fees,\nAs of:,May\n,\nCity,Fee\nOslo,1\n": "heading Fees\n  lead_in As of: May\n    table_head City|Fee\n      row Oslo|1",
		"2025,,2026,\nIn,Out,In,Out\n1,2,3,4":      "table_head 2025||2026\n  table_head In|Out|In|Out\n    row 1|2|3|4",
		"":                                         "",
	} {
		got := mustRead(t, ".csv", []byte(file))
		outlinetest.Want(t, got.Words, got.Blocks, want)
	}
}

func TestAnyWrittenTableComesBack(t *testing.T) {
	values := []string{"a b", "1,5", "x;y", `say "no"`, "two\nlines", "7", "é|è"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows := [][]string{[]string{"Name", "Kind", "Size", "Note"}[:2+random.IntN(3)]}
		want := "table_head " + strings.Join(rows[0], "|")
		for range 1 + random.IntN(5) {
			var cells []string
			for range rows[0] {
				cells = append(cells, values[random.IntN(len(values))])
			}
			rows, want = append(rows, cells), want+"\n  row "+strings.ReplaceAll(strings.Join(cells, "|"), "\n", " ")
		}
		var file bytes.Buffer
		writer := csv.NewWriter(&file)
		writer.Comma, writer.UseCRLF = rune(",;\t"[random.IntN(3)]), random.IntN(2) == 0
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		got := mustRead(t, ".csv", file.Bytes())
		if outlinetest.Want(t, got.Words, got.Blocks, want); t.Failed() {
			t.Fatalf("for %q", file.String())
		}
	}
}

func TestBadFilesGetAClearError(t *testing.T) {
	for _, bad := range []struct{ extension, file, want string }{
		{".md", "caf\xE9", "not UTF-8"},
		{".csv", "a,b\n1,2\n\n\"cut,3\n4,5\n", "line 4 has a quoted cell that does not end"},
		{".csv", "a,b\n" + strings.Repeat("a,", maxColumns+1), "more than 16384 columns"},
		{".tsv", strings.Repeat(strings.Repeat("\t", 9999)+"a\n", 1200), "more than 12 million"},
		{".csv", strings.Repeat(" ", maxSheetSize+1), "larger than 128 MiB"},
		{".odt", "", "not supported"},
	} {
		if _, err := outlinetest.Extract(t, extract, bad.extension, []byte(bad.file)); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("got %v, want %q", err, bad.want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	f.Add([]byte("sep=;\nTitle\n\na;b\n\"1\n2\";5\" x\n"))
	f.Add([]byte("a\tb\n\"c\" d\t\n"))
	f.Fuzz(func(t *testing.T, file []byte) { outlinetest.Survives(t, extract, ".csv", file) })
}
