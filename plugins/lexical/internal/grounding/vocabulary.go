package grounding

import "strings"

var languages = [...]*language{english, german, french, spanish, russian, chinese, arabic, unknown}

// unknown reads text in any other language. Its telltales keep those that share
// words with a known one, as Dutch shares "is" and "of", from passing for it.
var unknown = newLanguage("", false, "het een zijn niet geen nooit az egy nem ikke inte och og não uma di che nie är що است", &vocabulary{})

var english = newLanguage("English", false,
	"the and of that with are were been this these those from it its have which their they his she you "+
		"must should would shall may can has be not is does isn aren wasn weren doesn didn",
	&vocabulary{
		function: "the=a=an to in on at by for as or into onto upon about than then there here such also too very just " +
			"be am was being has had having do did will i me my we us our your he him her them itself themselves " +
			"some any each both either other own what how so thus therefore hence moreover furthermore overall yes " +
			"true correct according per percent=per_cent not_only not_just or_not no_doubt no_matter " +
			// These tie a statement to a calculation.
			"total altogether together sum difference result equal equals",
		joiner: "but however yet while whereas although though because since when where which who whom whose " +
			"despite even_if as_if",
		bound: "above=over=more_than=greater_than=at_least=exceeding " +
			"below=under=less_than=fewer_than=at_most=up_to",
		negator: "not=cannot never nor hardly scarcely rarely seldom unable unlikely false falsely untrue wrongly " +
			"fail_to=fails_to=failed_to=failing_to=failure_to refuse=refuses=refused=refusing deny=denies=denied=denying " +
			"myth disproved=disproven=refuted",
		quantifier: "no none neither nobody nothing nowhere",
		excluder:   "without non lack=lacks=lacked=lacking rather_than=instead_of",
		hedge: "may can might could perhaps=maybe possibly probably likely whether apparently allegedly=alleged reportedly " +
			"supposedly purportedly rumoured=rumored suspected claim_that=claims_that=claimed_that " +
			"believed_to=thought_to=said_to believe_that=believes_that=believed_that " +
			"suggest_that=suggests_that=suggested_that",
		condition: "if=provided_that=providing_that=assuming=long_as only_if=only_when=only_where=only_after " +
			"unless except=excepting=excluding",
		month: "january=jan february=feb march april=apr june july august=aug september=sep=sept october=oct " +
			"november=nov december=dec",
	})

var months = strings.Fields("january february march april may june july august september october november december")

var (
	german = newLanguage("German", true,
		"der das und ist sind wird werden wurde wurden ein eine einer von mit für auf im zu sich dem dass nicht",
		&vocabulary{
			function:  "die den des in an am als es er sie war hat nicht_nur",
			negator:   "nicht nie niemals kein=keine=keinen=keinem=keiner=keines nichts niemand weder ohne kaum",
			hedge:     "vielleicht möglicherweise angeblich vermutlich",
			condition: "wenn=falls=sofern außer=ausser sei_denn",
		})
	french = newLanguage("French", true,
		"les est sont une du dans pour qui sur avec été aux cette ont pas",
		&vocabulary{
			function:  "le la l de d des un et à au en que il elle",
			negator:   "ne=n pas jamais aucun=aucune rien ni non sans nul=nulle",
			hedge:     "peut_être pourrait=pourraient probablement",
			condition: "si sauf moins_que",
		})
	spanish = newLanguage("Spanish", true,
		"el los las y fue fueron sus pero también hay",
		&vocabulary{
			function:  "la de del en un una que es son se por con para al a",
			negator:   "no nunca jamás ningún=ninguno=ninguna nada nadie ni sin tampoco",
			hedge:     "quizá=quizás podría=podrían probablemente supuestamente",
			condition: "si salvo=excepto menos_que",
		})
	russian = newLanguage("Russian", true,
		"и в что это был была было были его также как для из при",
		&vocabulary{
			function:  "на с к о по от а он она они не_только",
			negator:   "не нет ни никогда нельзя невозможно без",
			hedge:     "возможно вероятно якобы",
			condition: "если кроме",
		})
	chinese = newLanguage("Chinese", false,
		"的 是 了 在 和 为 為 这 這 被 于 与 从 们 并",
		&vocabulary{
			negator:   "不 没=沒 未 无=無 非 否 勿",
			hedge:     "可_能 也_许=或_许",
			condition: "如_果=若 除_非 只_有",
		})
	arabic = newLanguage("Arabic", false,
		"في على إلى أن التي الذي عن كان كانت هذا هذه من",
		&vocabulary{
			negator: "لا=ولا=فلا=ألا لم=ولم=فلم لن=ولن=فلن ليس=ليست=وليس=وليست=ليسوا ما=وما غير=وغير " +
				"دون=بدون=بلا عدم=وعدم=بعدم=لعدم",
			hedge:     "ربما",
			condition: "إذا=وإذا=لو باستثناء",
		})
)

// These tables give each word the place of its group of synonyms, from one.
var (
	numerals = numbered("zero one=first two=second three=third four=fourth five=fifth six=sixth seven=seventh " +
		"eight=eighth nine=ninth ten=tenth eleven=eleventh twelve=twelfth thirteen=thirteenth fourteen=fourteenth " +
		"fifteen=fifteenth sixteen=sixteenth seventeen=seventeenth eighteen=eighteenth nineteen=nineteenth " +
		"twenty=twentieth thirty=thirtieth forty fifty sixty seventy eighty ninety")

	// units are in the singular.
	units = numbered("%=percent=per_cent=percentage ‰ $=dollar=usd €=euro=eur £=pound=gbp=lb ¥=yen=yuan cent chf=franc " +
		"ms=millisecond second=sec minute=min hour=h=hr day week month year=yr decade century=centuries " +
		"nm=nanometre=nanometer mm=millimetre=millimeter cm=centimetre=centimeter m=metre=meter km=kilometre=kilometer " +
		"inch=inches ft=foot=feet yd=yard mi=mile acre ha=hectare mph knot " +
		"μg=mcg=microgram mg=milligram g=gram kg=kilogram ton=tonne oz=ounce ml=millilitre=milliliter l=litre=liter gallon " +
		"c=celsius f=fahrenheit k=kelvin bit byte kb=kilobyte mb=megabyte gb=gigabyte tb=terabyte kib mib gib " +
		"w=watt kw=kilowatt mw=megawatt gw=gigawatt kwh v=volt hz khz mhz ghz bc=bce ad=ce am pm")

	// exact words say too much to be taken for a paraphrase.
	exact = numbered("only always once twice thrice half halved double doubled triple tripled quadrupled dozen")

	// opposites come in pairs of groups.
	opposites = numbered("before=earlier after=later more=higher=greater=larger less=fewer=lower=smaller " +
		"most=highest=largest=maximum least=lowest=smallest=minimum above below inside outside " +
		"increase=increases=increased=rise=rises=rose=raise=raises=raised=grew " +
		"decrease=decreases=decreased=reduce=reduces=reduced=fall=falls=fell=lowers=lowered " +
		"win=wins=won=gain=gains=gained lose=loses=lost better=best worse=worst oldest=older youngest=younger=newest " +
		"allow=allows=allowed=permit=permits=permitted forbid=forbids=forbidden=prohibit=prohibits=prohibited=banned " +
		"accept=accepts=accepted=approved reject=rejects=rejected include=includes=included exclude=excludes=excluded " +
		"cause=causes=caused prevent=prevents=prevented required=mandatory optional positive negative all=every some")
)

// scales gives the power of ten that a word multiplies by.
var scales = map[string]int{"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}

func numbered(list string) map[string]int {
	places := map[string]int{}
	for i, synonyms := range strings.Fields(list) {
		for word := range strings.SplitSeq(synonyms, "=") {
			places[word] = i + 1
		}
	}
	return places
}
