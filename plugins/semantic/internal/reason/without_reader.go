package reason

// Set by hand, until the first fit replaces them.
var withoutReader = Weights{
	Rank:       [rankFeatures]float64{passageScore: 2, unitScore: 2, passageUnits: -1, marked: 1},
	Confidence: [confidenceFeatures]float64{bias: -1, believed: 0.5, quoteScore: 1},
	Threshold:  0.8,
}
