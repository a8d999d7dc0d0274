package grounding

import (
	"slices"
	"strconv"
)

// timeUnits gives each unit in seconds or in months, which never convert exactly.
var timeUnits = map[string]duration{
	"seconds": {seconds: 1}, "minute": {seconds: 60}, "hour": {seconds: 3600}, "day": {seconds: 24 * 3600}, "week": {seconds: 7 * 24 * 3600},
	"month": {months: 1}, "year": {months: 12},
}

type duration struct{ seconds, months int }

// duration is zero unless a word is a whole number with a unit of time.
func (w word) duration() duration {
	count, err := strconv.ParseInt(w.spelling, 10, 32)
	if err != nil {
		return duration{}
	}
	unit := timeUnits[w.unit]
	return duration{int(count) * unit.seconds, int(count) * unit.months}
}

// isConvertedIn reports whether a sentence has the word's length of time in another
// unit, as "two weeks" for "14 days".
func (w word) isConvertedIn(sentence []word) bool {
	own := w.duration()
	return own != duration{} && slices.ContainsFunc(sentence, func(other word) bool { return other.unit != w.unit && other.duration() == own })
}
