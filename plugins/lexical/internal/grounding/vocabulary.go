package grounding

import "strings"

// These lists hold keys. No proof rests on them: a word that they lack can
// only turn a rejection into an abstention, or let a part of a sentence pass,
// which is then shown whole.
var (
	// negations deny the word that follows. They are English, German, French,
	// Spanish, Russian, Chinese and Arabic.
	negations = keys("not no never non nicht nie kein keine keinen pas jamais nunca не никогда 不 没 沒 未 لا لم لن ليس")

	// negatives can do a negation's work in another place.
	negatives = keys("none nor neither nobody nothing nowhere without lack hardly rarely seldom unable unlikely false untrue " +
		"wrong fail refuse deny avoid prohibit forbid forbidden ban myth misconception only unless except " +
		"ohne sans sin нет без 无 非 غير")

	// limits make the rest of a sentence conditional, uncertain or approximate.
	limits = keys("if whether until provided assuming may might could perhaps possibly probably likely allegedly reportedly " +
		"than least most wenn falls si если 若 إذا ? ？ ؟ ~ < > ≤ ≥ ☐")

	// disowning words in a heading or a lead-in say that what follows does not hold.
	disowning = keys("myth misconception untrue incorrect rumour rumor superseded obsolete outdated deprecated withdrawn draft proposed proposal")

	// doubtful ones may do so.
	doubtful = keys("former formerly previous previously old rejected mistake fiction bad excluded exclusion exception")

	// fillers come and go as a sentence is negated or shortened.
	fillers = keys("the a an do does did ne n")

	// approximations stand before a number that need not be the source's.
	approximations = keys("about around approximately roughly nearly almost some over under than least most")
)

// These hold spellings.
var (
	telltales = set(strings.Fields("the The and that with are were been this This these those from it It its have which " +
		"their they They his she She you You We must should would shall can not after before each every within any only when your our than"))

	// grammar says nothing of a sentence's subject.
	grammar = set(strings.Fields("a an the this that these those of in on at to for from by with as into about and or if than then so " +
		"is are was were be been being am do does did has have had can could may might must shall should will would " +
		"i me my we our you your he him his she her it its they them their there s any some each every all also per " +
		"which who whom whose where when while but after before during"))

	// contractions are the verbs that change before "n't".
	contractions = map[string]string{"ca": "can", "cannot": "can", "wo": "will", "sha": "shall"}

	numerals = map[string]int{
		"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
		"ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16,
		"seventeen": 17, "eighteen": 18, "nineteen": 19, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50,
		"sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
	}

	// ordinals mention a number without being one.
	ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")

	// scales gives the power of ten that a word multiplies by.
	scales = map[string]int{"thousand": 3, "million": 6, "billion": 9, "trillion": 12}

	// units gives the first spelling of each. Those with two meanings, such as
	// "m" and "pound", are left out.
	units = synonyms("%=percent $=dollar=dollars €=euro=euros=EUR £=GBP seconds minute=minutes hour=hours day=days " +
		"week=weeks month=months year=years mm=millimetres=millimeters cm=centimetres=centimeters metres=meters " +
		"km=kilometres=kilometers mile=miles mg=milligrams g=grams kg=kilograms ml=millilitres=milliliters litres=liters " +
		"kB=KB=kilobytes MB=megabytes GB=gigabytes TB=terabytes")

	monthNames = strings.Fields("January February March April May June July August September October November December")
	months     = monthPlaces()
)

func set(members []string) map[string]bool {
	all := make(map[string]bool, len(members))
	for _, member := range members {
		all[member] = true
	}
	return all
}

func keys(list string) map[string]bool {
	words := strings.Fields(list)
	for i, text := range words {
		words[i] = keyOf(text)
	}
	return set(words)
}

func synonyms(list string) map[string]string {
	first := map[string]string{}
	for group := range strings.FieldsSeq(list) {
		spellings := strings.Split(group, "=")
		for _, spelling := range spellings {
			first[spelling] = spellings[0]
		}
	}
	return first
}

// monthPlaces counts from one.
func monthPlaces() map[string]int {
	places := map[string]int{}
	for i, month := range monthNames {
		places[month] = i + 1
	}
	return places
}
