package analysis

import "strings"

// irregular lists English stems, each with the forms that no rule leads to it.
// A question says "did they keep" where a document says "kept". Forms that are
// also other words, such as "left" and "saw", are not here.
const irregular = "becom became,begin began begun,break broke broken,bring brought,build built,buy bought," +
	"catch caught,choos chose chosen,come came,deal dealt,draw drew drawn,drive drove driven,eat ate eaten," +
	"fall fell fallen,feed fed,fight fought,find found,flee fled,fli flew flown,forbid forbade,forget forgot," +
	"freez froze frozen,give gave given,go goes went gone,grow grew grown,hear heard,hide hid hidden,hold held," +
	"keep kept,know knew known,lead led,lend lent,lose lost,make made,mean meant,meet met,pay paid,repay repaid," +
	"rise risen,run ran,say said,see seen,seek sought,sell sold,send sent,show shown,sing sang sung,sink sank sunk," +
	"sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,strike struck,take took taken," +
	"teach taught,tell told,think thought,throw threw thrown,wear wore worn,win won,write wrote written," +
	"child children,foot feet,man men,mous mice,tooth teeth,woman women," +
	"die dying,lie lying,tie tying,earli early,onli only,gentl gently,singl singly,sky sky skies,news news," +
	"atlas atlas,bias bias,exceed exceed exceeds,proceed proceed proceeds,succeed succeed succeeds"

const longestIrregular = len("children")

var irregularStems, irregularForms = func() (stems, forms map[string]string) {
	stems, forms = make(map[string]string, 128), make(map[string]string, 128)
	for entry := range strings.SplitSeq(irregular, ",") {
		stem, list, _ := strings.Cut(entry, " ")
		forms[stem] = list
		for form := range strings.SplitSeq(list, " ") {
			stems[form] = stem
		}
	}
	return stems, forms
}()

// IrregularForms returns the words with a stem that may not start as it does.
// Any other word in ASCII shares its first two letters with its stem.
func IrregularForms(stem string) []string { return strings.Fields(irregularForms[stem]) }
