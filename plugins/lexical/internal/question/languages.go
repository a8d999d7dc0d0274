package question

// lists holds a language's closed word classes: first articles, pronouns,
// prepositions, auxiliaries, verbs as empty as "get", and plain interrogatives, then the interrogatives
// that ask for an [Amount], a [Date] and a [Name]. An underscore joins two
// words, of which the first is listed too.
//
// They are needed because rarity misleads here: "what" is rare in documents,
// and in a corpus of one page so is "the".
type lists [4]string

// spaced holds at most 32 languages. The first wins a tie.
var spaced = [...]lists{
	{ // English
		"a an the this that these those of in on at to for from by with as into about and or if than then so " +
			"is are was were be been being am do does did has have had can could may might must shall should will would " +
			"i me my we our you your he him his she her it its they them their there s any some also please " +
			"us per get gets got need needs tell what which why how",
		"how_many how_much how_long how_old how_often how_far how_large how_big how_soon how_quickly what_percentage",
		"when what_year which_year what_date what_time what_century",
		"who whom whose where",
	},
	{ // German
		"der die das den dem des ein eine einer eines einem einen dieser diese dieses von vom in im an am auf zu zum zur " +
			"für aus bei mit nach über um durch als und oder dass ist sind war waren sein wird werden wurde wurden " +
			"hat haben hatte hatten kann können muss müssen darf soll ich wir man er sie es sich seine seiner ihr ihre gibt " +
			"mir mich mein meine meinen meinem uns unser unsere pro bitte bekomme brauche " +
			"was welche welcher welches welchem welchen warum weshalb wie wofür womit wodurch worauf woraus wozu",
		"wie_viele wie_viel wie_vielen wie_lange wie_alt wie_oft wie_hoch wie_groß wieviel",
		"wann welchem_jahr",
		"wer wen wem wessen wo woher wohin",
	},
	{ // Spanish
		"el la los las un una unos unas este esta de del en a al por para con sobre y o es son era eran fue fueron ser " +
			"está están ha han había hay puede debe se su sus lo le " +
			"yo me mi mis nos nuestro nuestra tengo tiene tenemos tienen puedo podemos pueden debo necesito qué cuál cuáles cómo",
		"cuánto cuánta cuántos cuántas", "cuándo qué_año", "quién quiénes dónde",
	},
	{ // French
		"le la les l un une des du de d ce cet cette ces en à au aux dans par pour sur avec et ou est sont était étaient " +
			"été être a ont avait peut doit il elle ils elles on je nous se s son sa ses leur t y " +
			"j me m moi mon ma mes notre nos ai avons peux puis pouvons dois faut " +
			"que qu quoi quel quelle quels quelles pourquoi comment",
		"combien", "quand quelle_année", "qui",
	},
	{ // Italian
		"il lo la i gli le l un uno una di del dello della dei degli delle a al alla da dal in nel nella su per con e o " +
			"sono era erano fu stato stata ha hanno può deve si suo sua " +
			"io mi mio mia ci c ho abbiamo posso devo che cosa quale quali qual perché come",
		"quanto quanta quanti quante", "quando che_anno quale_anno", "chi dove",
	},
	{ // Portuguese
		"o a os as um uma de do da dos das em no na nos nas ao por pelo pela para com e ou são era foi foram ser está " +
			"tem há pode deve se seu sua eu me meu minha tenho temos posso devo preciso que qual quais porque como",
		"quanto quanta quantos quantas", "quando que_ano", "quem onde",
	},
	{ // Dutch
		"de het een dit deze dat die van in op aan te voor uit bij met naar door als en of is zijn was waren wordt worden " +
			"werd werden heeft hebben had kan moet mag ik mij mijn heb we ons onze hij zij ze er wat welk welke waarom hoe",
		"hoeveel hoe_lang hoe_vaak hoe_oud", "wanneer welk_jaar", "wie waar",
	},
	{ // Swedish, Danish and Norwegian
		"en ett et den det de av af i på till til för från fra med om som och og eller att at är er var blev ble har hade " +
			"kan ska skal jag jeg mig min mitt mit vi " +
			"vad hvad hva vilken vilket vilka hvilken hvilket hvilke varför hvorfor hur hvordan hvor",
		"hur_många hur_mycket hur_länge hvor_mange hvor_længe hvor_lenge", "när hvornår", "vem hvem",
	},
	{ // Romanian
		"un o unui unei al a ai ale de din în la pe pentru cu prin și sau este sunt era erau fost au se s lui său sa " +
			"cel cea ce care cum",
		"cât câtă câți câte", "când ce_an", "cine cui unde",
	},
	{ // Polish
		"w we na z ze do od o po przez dla i lub że jest są był była było były się to czy " +
			"ja mi mnie mój moja moje nam mam ma mamy mogę może można muszę musi trzeba " +
			"co czego czym jak jaki jaka jakie jakim jakiego który która które którym dlaczego",
		"ile ilu jak_długo", "kiedy którym_roku", "kto kogo komu kim gdzie",
	},
	{ // Czech
		"v ve na z ze do od o po pro s se a nebo že je jsou byl byla bylo byly to mi můj moje mám má mohu můžu lze musím " +
			"co čeho čím jak jaký jaká jaké který která které kterém proč",
		"kolik jak_dlouho", "kdy kterém_roce", "kdo koho komu kde",
	},
	{ // Turkish
		"bir bu şu ve veya ile için de da mi mu mıdır olan olarak nin nun in un ne neyi neye nedir neydi neler nelerdir " +
			"ben benim bana biz miyim muyum miyiz var gerekiyor gerekir lazım hangi hangisi hangisidir neden niçin nasıl",
		"kaç kaçtır kaçtı ne_kadar", "ne_zaman hangi_yıl hangi_yılda", "kim kimdir kimdi kimin kime kimi nerede nereye nereden",
	},
	{ // Finnish
		"ja tai minun minulla voinko saanko on ovat oli olivat se että mikä minä mitä minkä mitkä miksi miten kuinka onko",
		"montako kuinka_monta kuinka_paljon kuinka_kauan", "milloin minä_vuonna", "kuka ketkä kenen missä mistä",
	},
	{ // Hungarian
		"a az egy és vagy hogy van volt mi mit milyen melyik miért hogyan", "hány mennyi meddig", "mikor", "ki kik hol",
	},
	{ // Indonesian and Malay
		"saya kami ada bisa boleh harus yang di ke dari pada untuk dengan oleh dan atau adalah ini itu apa apakah mana mengapa bagaimana",
		"berapa berapa_lama berapa_banyak", "kapan bila", "siapa",
	},
	{ // Vietnamese
		"là của và các những được đã có trong cho với một gì nào sao bao khi tôi không phải có_thể",
		"bao_nhiêu bao_lâu mấy", "khi_nào bao_giờ", "ai đâu",
	},
	{ // Russian
		"в во на с со к по из от о об у за для до при и или а ли же бы это этот был была было были быть есть является " +
			"мне меня мой моя нам нас можно могу нужно надо должен он она оно они его ее их я мы который которая которые что чего чему чем как почему зачем " +
			"какой какая какое какие какого каком какую каких каким какими каков какова каково каковы",
		"сколько скольких как_долго как_часто", "когда каком_году", "кто кого кому кем чей где куда откуда",
	},
	{ // Ukrainian
		"я мені мій моя можна можу треба потрібно " +
			"в у на з із до від про за для і та або чи це є був була було були що чого чим як чому який яка яке які якого якому",
		"скільки як_довго", "коли якому_році", "хто кого кому ким де",
	},
	{ // Greek
		"ο η το οι τα του της των τον την τους τις ένα ένας μια σε στο στη στην στον στα από για με και να που είναι ήταν " +
			"μου μας έχω έχουμε μπορώ μπορεί πρέπει υπάρχει έχει είχε τι ποια ποιο ποιες ποιου γιατί πώς",
		"πόσο πόσα πόσοι πόσες πόσους", "πότε", "ποιος ποιοι ποιον",
	},
	{ // Arabic
		"في من على إلى عن مع و أو أن هو هي هم هذا هذه ذلك الذي التي الذين كان كانت يكون تم يتم قد به بها له لها فيه فيها " +
			"ما ماذا ماهو ماهي بماذا أي أية هل لماذا كيف",
		"كم كم_عدد", "متى أي_عام أي_سنة", "أين",
	},
	{ // Persian
		"در از به با را که و یا این آن است بود شد می چه چیست کدام آیا چرا چگونه", "چند چقدر", "کی چه_زمانی", "کجا چه_کسی",
	},
	{ // Hebrew
		"של את על עם או הוא היא זה היה הייתה מה מהו מהי איזה איזו האם למה מדוע איך כיצד", "כמה", "מתי", "מי איפה היכן",
	},
	{ // Hindi
		"का की के को में से पर ने लिए और या एक यह वह है हैं था थी थे किया गया क्या किस किन कौन सा सी क्यों कैसे " +
			"मैं मुझे मेरा मेरी मेरे हम हमें हूँ सकता सकती सकते चाहिए होता होती होते करना कर तक",
		"कितना कितनी कितने", "कब किस_वर्ष", "किसने किसे किसके कहाँ कहां",
	},
}

// unspaced holds Chinese, Japanese, Korean and Thai, whose words are looked for
// anywhere in a question.
var unspaced = lists{
	"什么 什麼 哪个 哪些 哪种 哪 为什么 如何 怎么 怎样 是否 吗 嗎 呢 的 是 了 请问 我 可以 " +
		"何 ですか ますか なぜ どの どう は を について 教えて ください できます あります " +
		"무엇 어떤 어느 어떻게 입니까 인가요 있나요 하나요 되나요 나요 합니까 있습니까 " +
		"อะไร ใด อย่างไร ทำไม หรือไม่ ไหม คือ ของ ฉัน ครับ ค่ะ ได้",
	"多少 多久 多长时间 几 幾 いくつ いくら どのくらい 얼마 몇 며칠 กี่ เท่าไร เท่าไหร่ เท่าใด",
	"什么时候 何时 何時 哪一年 哪年 何年 いつ 언제 เมื่อไร เมื่อไหร่ เมื่อใด ปีใด",
	"谁 誰 哪里 どこ 누구 누가 어디 ใคร ที่ไหน",
}

// anaphors are the pronouns of the third person and the demonstratives, less
// those that are other common words in another language.
const anaphors = "he she it they his her its their this these er sie es dies diese dieser dieses sein seine ihr ihre " +
	"elle elles ils cela ce cet cette ces ella ellos ellas esto este esta egli essa essi questo questa ele ela eles elas isso " +
	"hij zij deze он она оно они его ее их это этот эта эти він вона вони це αυτός αυτή αυτό यह वह वे " +
	"هو هي وهو وهي هذا هذه 他 她 它 这 這 该 該 其 彼 この その 그"

// numerals are the words for numbers in the most written of these languages.
// "One" is left out, since it is so often an article or a pronoun.
const numerals = englishNumerals + " zwei drei vier fünf sechs sieben acht neun zehn zwölf zwanzig dreißig hundert tausend " +
	"dos tres cuatro cinco seis siete ocho nueve diez doce veinte treinta deux trois quatre cinq sept huit neuf dix douze vingt trente " +
	"tre quattro cinque sette otto dieci dois duas quatro sete oito dez twee drie vijf zes zeven negen tien " +
	"два две двух три трех четыре четырех пять пяти шесть шести семь семи восемь восьми девять девяти десять десяти " +
	"dwa dwie dwóch trzy trzech cztery pięć pięciu sześć siedem dziesięć iki üç dört altı yedi sekiz dokuz yirmi otuz " +
	"δύο τρία τρεις τέσσερα πέντε έξι επτά οκτώ δέκα είκοσι दो तीन चार पाँच छह सात आठ दस बीस " +
	"ثلاث ثلاثة أربع أربعة خمس خمسة ست ستة سبع سبعة ثماني ثمانية تسع تسعة عشر عشرة 二 两 兩 三 四 五 六 七 八 九 十 百 千 万"

const englishNumerals = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen eighteen " +
	"twenty thirty forty fifty sixty seventy eighty ninety hundred thousand half twice"
