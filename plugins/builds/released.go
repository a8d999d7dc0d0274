package builds

// released names the modules of earlier releases by their digests. A lock may
// still pin them. Each release adds its own.
var released = map[string]string{
	"4c08a90f0c382accca368fbf1761dd9f7a365991c31ec79ea0804ce8dcf388c3": "calc",
	"7eedc6655374da6d3c35b2232e888654774fc45447b1898a4c71d25698d0ceef": "extract",
	"e6b99fd7a0f991c1750c87a57ceab581c64c4f714bb9725c759676e5ea5164cb": "lexical",
	"308c67a332bbc52d95bc6d06b37796343ed6f7f4926901d48e1d97202ca18e03": "llm",
	"8072910d65974c8a93eff0f03ad51efc818821622e0694d4c008e06ef65ef919": "web",
}

// FirstParty reports whether a module is the plugin of that name, as this
// program embeds it or as an earlier release did.
func FirstParty(name, digest string) bool {
	if build := Named(name); build != nil && build.Digest == digest {
		return true
	}
	return name != "" && released[digest] == name
}
