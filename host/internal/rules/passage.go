package rules

// Has reports whether ref is the id of evidence or of a claim.
func (l *Ledger) Has(ref string) bool { return l.itemByID[ref] != nil || l.entryByID[ref] != nil }

// PassageOf returns the id of the first evidence from a document that holds quote.
// If none does, it returns that of any other from it, or else nothing.
func (l *Ledger) PassageOf(docID, quote string) (id string, holds bool) {
	for _, item := range l.items {
		if item.DocID != docID {
			continue
		}
		id = item.ID
		if quote == "" || locate(item.Text, quote).Len() > 0 {
			return id, true
		}
	}
	return id, false
}
