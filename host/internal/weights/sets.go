package weights

import "cmp"

// Set is models that work together, at most one for each role.
type Set struct {
	// Name is what people pull it by, and Preset what they ask with.
	Name, Preset string
	Models       []Model
	// Project is the folder of the project whose file names the models, if one does.
	Project string
}

// ID stays the same when the set's models change.
func (s Set) ID() string { return cmp.Or(s.Project, s.Name) }

// Command returns the one that pulls the set.
func (s Set) Command() string {
	if s.Name == English.Name {
		return "spanseal models pull"
	}
	return "spanseal models pull " + s.Name
}

// Sets are all that this release knows.
var Sets = []Set{English, Multilingual}

// English is the set that is meant where none is named.
var English = Set{Name: "english", Preset: "semantic", Models: []Model{
	{
		Role: Embedder, Name: "sentence-transformers/all-MiniLM-L6-v2", Licence: "Apache-2.0",
		Revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		Pins: [...]Pin{
			{612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
	},
	{
		Role: Reranker, Name: "cross-encoder/ms-marco-MiniLM-L6-v2", Licence: "Apache-2.0",
		Revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
		Pins: [...]Pin{
			{794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"},
			{711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
			{90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},
		},
	},
	{
		Role: Reader, Name: "deepset/tinyroberta-squad2", Licence: "CC-BY-4.0",
		Revision: "12b287c9df677e28b07f0a023850dba68c997dbf",
		Pins: [...]Pin{
			{835, "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67"},
			{1_355_881, "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd"},
			{326_133_904, "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80"},
		},
	},
	{
		Role: Referee, Name: "cross-encoder/qnli-electra-base", Licence: "Apache-2.0",
		Revision: "c7dea87c98b2269a935686c31336e97e837cbbeb",
		Pins: [...]Pin{
			{771, "a5589b5e14c631ac3536e122b5327dc1a1e559633e02ef1b10748d15be08484d"},
			{711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
			{437_960_356, "40ad4b33060068ccbcf22706e43a50df4d4f3e669b676a1caab51de0a15c0085"},
		},
	},
	{
		Role: Judge, Name: "cross-encoder/nli-MiniLM2-L6-H768", Licence: "Apache-2.0",
		Revision: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
		Pins: [...]Pin{
			{875, "8b0e41caff7567c0f53e6983f35591c3dec59507c9173ab125c5823394fb57f3"},
			{1_356_048, "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6"},
			{328_499_560, "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35"},
		},
	},
}}

// Multilingual is for other languages too. It has no reader, referee or judge.
var Multilingual = Set{Name: "multilingual", Preset: "multilingual", Models: []Model{
	{
		Role: Embedder, Name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", Licence: "Apache-2.0",
		Revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		Pins: [...]Pin{
			{645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		},
	},
	{
		Role: Reranker, Name: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", Licence: "Apache-2.0",
		Revision: "1427fd652930e4ba29e8149678df786c240d8825",
		Pins: [...]Pin{
			{891, "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"},
			{17_082_660, "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"},
			{470_592_698, "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"},
		},
	},
}}
