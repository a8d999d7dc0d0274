package main

import (
	"testing"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
)

func TestFilesThatMisleadAReader(t *testing.T) {
	for name, want := range map[string]string{
		"chrome-empty-cell.pdf": `
lead_in Account statement
  table_head Item|Paid in|Paid out
    row Seed sale|310|
    row Water bill||275`,
		"chrome-fraction.pdf": `
paragraph Members may borrow tools from the shed on weekdays.
paragraph The spare pipe is 1 1/2 inches wide.`,
		"chrome-hebrew-in-english.pdf": `
paragraph The library is open on every day of the week, and all are welcome to visit it at any hour.
paragraph הפיקדון עבור סולם הוא 140 שקלים לפי תקן ISO 9001 בלבד.`,
		"chrome-wrapped-cell.pdf": `
table_head Record|Period
  row Invoices from suppliers outside the country|10 years
  row Job applications|6 months`,
		"pdf-blacked-out.pdf": `paragraph The informant is name█`,
		"pdf-body-as-footer.pdf": `
heading Junior membership
  paragraph Junior members are under eighteen.
  paragraph The fee is 15 euros a year.
furniture 1
heading Senior membership
  paragraph Senior members have retired.
  paragraph The fee is 35 euros a year.
furniture 2
heading Family membership
  paragraph Family members share one address.
  paragraph The fee is 80 euros a year.
furniture 3`,
		"pdf-boxes.pdf": `
field ☐ Marker: The tenant may keep pets.
field ☒ The tenant may smoke.`,
		"pdf-cff-encoding.pdf": `
paragraph Members may borrow tools from the shed on weekdays.
paragraph A vote passes with 2/3 of the members present.`,
		"pdf-cjk-identity.pdf": `paragraph はしごのかぎはつくえのうえにあります。`,
		"pdf-columns-by-row.pdf": `
paragraph Tenants must give notice of thirty days before they leave the flat. Keys go back to the front desk.
paragraph Owners must give notice of ninety days before they raise the rent. Letters go to the listed address.`,
		"pdf-cropbox.pdf":  `paragraph Members may borrow tools from the shed on weekdays.`,
		"pdf-dingbats.pdf": `paragraph Marker: Backups ✔ encryption ✘`,
		"pdf-fields.pdf": `
paragraph Marker: Lease form
field Monthly rent: 1200 euros
field Deposit: 3600 euros
paragraph Sign below.`,
		"pdf-form-no-appearance.pdf": `
field Monthly rent in euros: 850
field Deposit in euros: 1700
paragraph Sign below and return this form.`,
		"pdf-layer.pdf": `paragraph Marker: the fee is 30 euros.`,
		"pdf-line-numbers.pdf": `
furniture 12 13 14
paragraph Each tenant may end the lease by a signed letter that is sent to the owner. The owner shall then return the deposit to the tenant in no more than thirty days after the keys are handed back, and shall list each sum that was kept.`,
		"pdf-overtyped.pdf": `
paragraph Members may borrow tools from the shed on weekdays.
paragraph The deposit for a ladder is 40 euros.`,
		"pdf-page-labels.pdf": `
paragraph Handbook of the tool library.
paragraph Preface by the committee.
paragraph The deposit for a ladder is 40 euros.
furniture 1`,
		"pdf-shadow.pdf": `
paragraph Members may borrow tools from the shed on weekdays.
paragraph The deposit for a ladder is 110 euros.`,
		"pdf-white-text.pdf": `paragraph Members may borrow tools from the shed on weekdays.`,
	} {
		t.Run(name, func(t *testing.T) { wantOutline(t, outlinetest.File(t, "cases/"+name), want) })
	}
}

func TestWhatRealProgramsWrote(t *testing.T) {
	const lease = `
heading Lease
  heading House rules
    lead_in Tenants must not:
      item keep animals, except
        item guide dogs
        item fish
      item smoke on the stairs
    lead_in To end the lease:
      item 1. Write to the owner.
      item 2. Hand back the keys.
    paragraph The deposit is 700 euros, and is not a fee.
    paragraph Water may hold 50 μg of NO₃ in 10³ litres.
    paragraph The guarantor is █ of Leeds.
    paragraph Keep the exits clear.
  heading Charges
    table_head Service|Plan|Summer|Winter
      row Heating|Basic||80
      row Heating|Full, with hot water at night|20|95
      row Lift|Any|Free|Free
  heading Repairs
    table_head Fault|Owner pays|Tenant pays
      row Broken window or glass door||60
      row Leaking roof|400|
  heading Other languages
    paragraph הפיקדון (לדירה) הוא 700 אירו לפי תקן ISO 9001 בלבד.
    paragraph Залог возвращается в течение месяца.`
	for name, want := range map[string]string{
		"lease-chromium.pdf":    lease,
		"lease-libreoffice.pdf": lease,
		"deed-libreoffice.pdf": `
furniture Deed of gift, sheet 1
furniture 1 2 3 4 5 6 7 8 9 10
paragraph The giver hands the painting to the museum, which shall keep it in a dry room and shall show it to the public on at least 110 full days of each year¹ for as long as the museum is open.
paragraph If the museum closes, or if it sells any other work that the giver or a member of the family of the giver has handed to it, then the painting goes back to the giver or to the heirs of the giver, who shall fetch it at their own cost and risk within the ninety days that follow the day on which they are told of the closing or of the sale by a signed letter from the keeper of the museum, and who shall pay for any repair that the painting needs after that day, unless the harm was done while it was in the care of the museum or of a carrier whom the museum chose.
note 1A year starts in May.
furniture Deed of gift, sheet 2
furniture 11 12 13 14
furniture Deed of gift, sheet 3
furniture 15 16 17 18
field ☐ The museum may lend it.
field ☒ The museum may copy it.
field Its worth: 4500 euros
paragraph لا يجوز بيع اللوحة قبل 25 سنة.`,
		"effects-chromium.pdf": `
furniture Rules of the garden
paragraph All 110 allotments will be full.
paragraph The gate shuts at nine.
paragraph The shed is locked.
paragraph The code is █ today.
field ☐ Members may light fires.
field ☒ Members may keep bees.
field ☒ Yearly ☐ Monthly
paragraph Each member tends one plot and keeps the paths around it free of weeds, so that a barrow can pass along them at any time of the year without harm to the beds of the neighbours on either side.
paragraph A member who leaves the garden gives the key back to the committee and clears the plot of all tools, frames and canes within thirty days of the last day of the month in which the notice was given to the secretary of the garden in writing.
furniture Page 1
furniture Rules of the garden
furniture Page 2`,
		"paper-pdftex.pdf": `
furniture Rules of the club 1
heading 1 Votes
  paragraph A motion passes with 2/3 of the votes, and the fee is (a+b)/2 euros if a ≠ b. The café holds 10³ cups.
  paragraph Members who have not paid by the end of March¹ are not allowed to vote at the yearly meeting, nor to stand for the committee, until the treasurer has told the secretary in writing that the whole debt is paid.
  note ¹Or April, in a leap year.
  heading 1.1 Fees
    table_head Member|Joining|Yearly
      row Junior||15
      row Senior|10|35
    lead_in Guests must not:
      item � vote;
      item � borrow a boat, unless a member who has passed the test of the club goes along with them and stays in the boat for the whole of the trip.
furniture Rules of the club 2
heading 2 Boats
  paragraph Boats are back by dusk.`,
		"policy-pdftex.pdf": `
paragraph The office in Zürich keeps financial documentation for seven years. Such documentation is not handed to representatives of other organisations, unless those organisations or their representatives show an authorisation in writing.
furniture 1
furniture 2`,
	} {
		t.Run(name, func(t *testing.T) { wantOutline(t, outlinetest.File(t, "programs/"+name), want) })
	}
}
