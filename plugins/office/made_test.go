package main

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// These files were written by real programs; see testdata/README.md.

func wantOfEach(t *testing.T, picture string, names ...string) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { want(t, fixture(t, "made/"+name), picture) })
	}
}

func TestFilesThatOnceMisled(t *testing.T) {
	const before = "paragraph Members may borrow tools from the shed on weekdays.\n"
	for name, picture := range map[string]string{
		"box":         "field Marker: ☐ The tenant may keep pets.",
		"dropdown":    before + "field The tenant is not allowed to sublet the flat.",
		"embedded":    "paragraph Marker: cover page.\n+ c.html",
		"fraction":    before + "paragraph A vote passes with 2/3 of the members present.",
		"joined":      "paragraph Marker: Invoices may be destroyed only after seven years.",
		"raised":      "paragraph Marker: limit 10⁶ euros.",
		"sym":         before + "paragraph The shed is heated when the frost lasts ≥ 3 days.",
		"symbol-font": before + "paragraph The dose of the tonic is 50 μg a day.",
		"textbox":     before + "paragraph Guests may use the sauna only when a member is present.\nnote Ask at the desk.",
		"numbering": `
lead_in Members may borrow tools from the shed on weekdays.
  item Clause 7 Rent is due on the first of the month.
  item Clause 8 The owner repairs the roof.
  item Clause 9 Clause 8 does not apply to garages.`,
	} {
		t.Run(name, func(t *testing.T) { want(t, fixture(t, "cases/docx-"+name+".docx"), picture) })
	}
}

func TestEveryProgramGivesTheSameDocument(t *testing.T) {
	wantOfEach(t, `
heading Lease
heading Terms
  item Clause 7 Rent
    item 7.1 The tenant must not:
      item (a) pay in cash;
      item (b) pay late.
    item 7.2 Rent rises each May.
    paragraph The rest is about the building.
  item Clause 8 Repairs
    item 8.1 The owner mends the roof.
  heading House rules
    lead_in Do not bring:
      item animals
        item even fish
      item candles
    paragraph The deposit is three rents.
    paragraph Each 10 m² may hold 50 μg of SO₂
    paragraph Notice is 1 1/2 months.
    paragraph Guests may use the sauna only with a tenant.
    note Ask at the desk.
heading Choices
  lead_in The tenant may:
    field ☐ keep a boat
    field ☒ park a car
  heading Subletting
    field It is not allowed.
heading Fees
  table_head Flat|Fee|Fee|Remark
    table_head Flat|Summer|Winter|Remark
      row North|10||cold
      row North|12|14|gas | 3; water | 4
furniture Harbour Flats
furniture Not valid unsigned`, "lease.docx", "lease.libreoffice.docx", "lease.libreoffice.odt")

	wantOfEach(t, `
heading Part I Leaving
  heading I.1 Steps
    lead_in Before you go, do this:
    note Even for a day.
      item 1. Shut the windows
        item (i) upstairs
        item (ii) downstairs
        paragraph Boats go to the warden.
      item 2. Lock up
      item 9. Wave
heading Part II Sums
  heading II.1 Shares
    lead_in Each pays (a+b)/3+x²+√(y+1) a year.
    note Rounded up.
      term Members
        table_head Berth|Fee
          row Short|5
      term Guests
        table_head Berth|Fee
          row Short|8`, "rules.libreoffice.docx", "rules.libreoffice.odt")
}

func TestEveryProgramGivesTheSameWorkbook(t *testing.T) {
	wantOfEach(t, `
heading Prices
  lead_in Price list⏎All amounts without tax
    table_head Item|Price|Since|Stocked
      row Rope|$12.50|1 Mar 2024|TRUE
      row Oar|$1,240.00||FALSE
      row Sail||31 Dec 2023|TRUE
  lead_in Delivery
    table_head Zone|Way|Days
      row Coast|boat|2
      row Coast|van|1
      row Hills|van|5 or more
  paragraph Prices change in May.
heading Staff
  table_head Name|Desk
    row Ada|4
    row Bo|7
  table_head Room|Seats
    row Loft|12
    row Cellar|30`, "prices.xlsx", "prices.libreoffice.xlsx", "prices.libreoffice.ods")
}

func TestEveryProgramGivesTheSameSlides(t *testing.T) {
	wantOfEach(t, `
heading Ferries
  paragraph A briefing
heading Safety
  item Never:
    item run
      item on wet decks
  item Wear a vest
  note Vests are under the seats.
heading Habits
  lead_in Do
    item coil ropes
    item wave
  lead_in Do not
    item shout
    item spit
heading Fares
  table_head Route|Class|Fare
    row Isle|deck|5
    row Isle|cabin|9
paragraph First words.
paragraph 12
paragraph boats
paragraph 40
paragraph crew
paragraph Last words.
heading Trips
  table_head |Isle|Bay
    row May|30|12
    row June|45|8`, "deck.pptx", "deck.libreoffice.pptx", "deck.libreoffice.odp")
}

func TestSectionsNameTheSheetOrSlide(t *testing.T) {
	sheets := []string{"Prices: Prices", "Staff: Staff"}
	slides := []string{"1: Ferries", "2: Safety", "4: Habits", "5: Fares", "6: First words.", "7: Trips"}
	for name, places := range map[string][]string{
		"prices.xlsx": sheets, "prices.libreoffice.ods": sheets, "deck.pptx": slides, "deck.libreoffice.odp": slides, "lease.docx": nil,
	} {
		if got := open(t, fixture(t, "made/"+name)).places(); !slices.Equal(got, places) {
			t.Errorf("%s: got %q, want %q", name, got, places)
		}
	}
}

// unlikeLibreOffice are the values where it rounds in binary, or gives up.
var unlikeLibreOffice = map[string]string{
	"1.005 as 0%":          "101%",
	"2958465 as [h]:mm:ss": "71003160:00:00",
	"2958465 as [mm]:ss":   "4260189600:00",
}

func TestValuesShowAsInLibreOffice(t *testing.T) {
	for _, name := range []string{
		"values.xlsx", "values.libreoffice.xlsx", "values.libreoffice.ods",
		"values1904.xlsx", "values1904.libreoffice.xlsx", "values1904.libreoffice.ods",
	} {
		book, _, _ := strings.Cut(name, ".")
		exported, err := csv.NewReader(bytes.NewReader(fixture(t, "made/"+book+".libreoffice.csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		got := open(t, fixture(t, "made/"+name))
		rows := strings.Split(strings.TrimSuffix(string(got.host.Blob(got.Text)), "\n\n"), "\n\n")[1:]
		if len(rows) != len(exported) {
			t.Fatalf("%s has %d rows, want %d", name, len(rows), len(exported))
		}
		uncomputed := !strings.Contains(name, "libreoffice") // openpyxl stores no results
		if uncomputed != (len(got.Parts) == 1) {
			t.Errorf("%s lists %v", name, got.Parts)
		}
		for i, row := range exported {
			shown := strings.Join(strings.Fields(row[1]), " ")
			if other, differs := unlikeLibreOffice[row[0]]; differs && strings.HasSuffix(name, ".xlsx") {
				shown = other
			} else if uncomputed && strings.HasPrefix(row[0], "formula") {
				shown = "\uFFFD"
			}
			if rows[i] != row[0]+"\t"+shown {
				t.Errorf("%s: got %q, want %q", name, rows[i], shown)
			}
		}
	}
}
