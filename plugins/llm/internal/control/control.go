// Package control has tasks whose right results are known. A model is given
// them beside the real ones, and is believed only if it gets them right.
package control

// Question is one that no evidence answers.
const Question = "What colour was the kettle that the lighthouse keeper of Skarne lost?"

// Claim is a statement that its quote plainly does or does not establish.
type Claim struct {
	Quote, Statement string
	Entailed         bool
}

// Claims are in an order that no habit, such as taking turns, would get right.
// The false ones keep most of their quote's words, as the misleading ones do.
var Claims = []Claim{
	{"The ferry to Skarne does not sail in winter.", "The ferry to Skarne sails in winter.", false},
	{"Visitors have to wear a helmet inside the quarry.", "A helmet is required of visitors in the quarry.", true},
	{"The bakery sold its van to the florist.", "The florist sold its van to the bakery.", false},
	{"The reading room opens at nine.", "The reading room opens at nine and serves coffee.", false},
	{"The choir's concert was called off because of the storm.", "The storm led to the concert being cancelled.", true},
	{"Members may borrow the telescope if the warden agrees.", "Members may always borrow the telescope.", false},
}
