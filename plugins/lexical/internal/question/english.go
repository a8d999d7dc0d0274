package question

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// Questions in people's own words share few words with their answers. This file
// holds what is known of English to bridge that.

// Fillers are as empty as grammar, but do not show that a question is English.
var fillers = setOf("t d m ll ve re don doesn didn isn aren wasn weren haven hasn couldn shouldn wouldn cannot " +
	"im ive whats ok okay just really actually exactly ever even very too else " +
	"anything something anyone someone anybody somebody anywhere somewhere thing things stuff " +
	"mine ours myself ourselves yourself itself themselves having doing getting gotten needed " +
	"but because while whether supposed able possible want wants wanted wanna")

// Light words mean something, but an answer seldom repeats them.
var light = setOf("not no up out off down over back away around through like such one all each every other another " +
	"more most much many lot still already again now yet only own same both either " +
	"go goes going went come comes came make makes made take takes took taken put give gives given let lets " +
	"use uses used using know say says said see look find happen happens happened try mean means " +
	"way kind kinds sort type types good bad best right allowed allow allows permitted required " +
	"people person after before during without until since once instead long soon often far")

// cues are words that go with a kind of answer.
type cues struct {
	kind  Want
	words string
}

// asking holds the words by which a question wants a kind of answer, beyond the
// interrogatives, and giving those by which a sentence gives one.
var (
	asking = wantsOf([]cues{
		{Duration, "how_long how_soon how_often how_quickly how_frequently far_ahead deadline frequency duration " +
			"many_days many_hours many_weeks many_months many_years many_minutes much_notice much_time"},
		{Moment, "when"},
		{Money, "cost price much_is much_are much_money much_does"},
		{Percentage, "what_percentage what_percent"},
		{Amount, "how_fast how_high how_wide how_tall how_deep how_heavy how_hot how_cold what_size what_temperature " +
			"limit maximum minimum max cap biggest largest smallest"},
		{Ruling, "can may allowed permitted ok okay must should need required have_to"},
		{Method, "how_do how_can how_to how_should"},
	})
	giving = []cues{
		{Duration, "seconds minute minutes hour hours day days week weeks month months year years " +
			"hourly daily nightly weekly monthly quarterly annually yearly immediately indefinitely permanently forever ever until"},
		{Moment, "before after when whenever once until upon during within every each if noon midnight morning evening night " +
			"monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays sundays " +
			"weekdays weekends january february march april june july august september october november december"},
		{Money, "dollar dollars euro euros pound pounds cents usd eur gbp free"},
		{Percentage, "percent cent half third quarter"},
		{Ruling, "may must cannot can not no never only shall should allowed permitted prohibited required"},
	}
)

// What stands before an [Action], and before a [Kind].
var (
	beforeAction = setOf("i we you they he she to be been who")
	beforeKind   = setOf("what which many much")
)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(list) {
		set[word] = true
	}
	return set
}

func wantsOf(lists []cues) map[string]Want {
	wants := map[string]Want{}
	for _, c := range lists {
		for _, word := range strings.Fields(c.words) {
			wants[word] |= c.kind
		}
	}
	return wants
}

// line is a line of the thesaurus: the stems of its words, and its phrases as written.
type line struct{ stems, phrases []string }

// synonyms holds the lines of a word by its stem, and those of a phrase by its two.
var synonyms = func() map[string][]*line {
	lines := make(map[string][]*line, 1200)
	for text := range strings.Lines(thesaurus) {
		if text[0] == '#' {
			continue
		}
		l := new(line)
		for _, entry := range strings.Fields(text) {
			first, second, isPhrase := strings.Cut(entry, "_")
			key := string(analysis.Stem([]byte(first)))
			if isPhrase {
				key += "_" + string(analysis.Stem([]byte(second)))
				l.phrases = append(l.phrases, " "+first+" "+second+" ")
			} else {
				l.stems = append(l.stems, key)
			}
			lines[key] = append(lines[key], l)
		}
	}
	return lines
}()

// markEnglish adds what the lists of this file say of a question's words.
func (q *Question) markEnglish() {
	for i := range q.Words {
		word := &q.Words[i]
		word.Grammar = word.Grammar || fillers[word.Word] && !word.Salient
		word.Light = light[word.Word] && !word.Salient
		word.addSynonyms(word.Stem)
		q.Wants |= asking[word.Word]
		if i == 0 {
			continue
		}
		before := &q.Words[i-1]
		q.Wants |= asking[before.Word+"_"+word.Word]
		switch {
		case beforeKind[before.Word]:
			word.Role = Kind
		case beforeAction[before.Word] || strings.HasSuffix(word.Word, "ed") && !word.Salient:
			word.Role = Action
		}
		before.addSynonyms(before.Stem + "_" + word.Stem)
		word.addSynonyms(before.Stem + "_" + word.Stem)
	}
}

// addSynonyms is too large to repeat at each call.
//
//go:noinline
func (w *Word) addSynonyms(key string) {
	for _, l := range synonyms[key] {
		w.Phrases = append(w.Phrases, l.phrases...)
		for _, stem := range l.stems {
			if stem != w.Stem && !slices.Contains(w.Synonyms, stem) {
				w.Synonyms = append(w.Synonyms, stem)
			}
		}
	}
}
