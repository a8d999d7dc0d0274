package effects

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// Nothing in this file touches the network.

func TestPublicAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.255
			::ffff:11.0.0.0 64:ff9b::11.0.0.0 2001:200:: 2a00::1`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.9.9.9 168.63.129.16 169.254.0.1 172.16.0.0 172.31.255.255
			192.0.0.1 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::11.0.0.0 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 5f00::1
			fc00::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1`,
	} {
		for _, text := range strings.Fields(addresses) {
			if public(netip.MustParseAddr(text)) != want {
				t.Errorf("public(%s) = %v", text, !want)
			}
		}
	}
}

func TestNothingThatTheStandardLibraryCallsSpecialIsPublic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SampledFrom([]byte{0, 10, 127, 169, 172, 192, 224, 0xfc, 0xfd, 0xfe, 0xff}).Draw(t, "first")
		rest := rapid.SampledFrom([]int{3, 15}).Draw(t, "size")
		address, _ := netip.AddrFromSlice(append([]byte{first}, rapid.SliceOfN(rapid.Byte(), rest, rest).Draw(t, "rest")...))
		if public(address) && (address.IsPrivate() || !address.IsGlobalUnicast()) {
			t.Fatalf("%s is public", address)
		}
		if public(address) != public(netip.AddrFrom16(address.As16())) {
			t.Fatalf("%s changes its class in IPv6 form", address)
		}
	})
}

func TestPermitted(t *testing.T) {
	grants := abi.Grants{
		HTTP: []abi.HTTPGrant{
			{Host: "API.example.com", Methods: []string{"POST"}},
			{Host: "*.cdn.example"},
			{Host: "::1", Ports: []int{8080}},
		},
		Secrets: []abi.SecretGrant{{Name: "key", Host: "api.example.com"}},
	}
	for _, c := range []struct {
		method, url, redirects string
		want                   bool
	}{
		{"POST", "https://api.example.com/x?k={{secret:key}}", "", true},
		{"POST", "http://Api.Example.Com.:80", "", true},
		{"HEAD", "https://a.b.cdn.example", "", true},
		{"GET", "http://[0:0::1]:8080", "", true},
		{"POST", "https://api.example.com", "https://api.example.com/2 https://a.cdn.example/3", true},
		{"GET", "https://api.example.com", "", false},
		{"POST", "https://api.example.com:80", "", false},
		{"POST", "https://api.example.com.other.example", "", false},
		{"POST", "https://api.example.com@other.example", "", false},
		{"POST", "https://api.example.com?k={{secret:other}}", "", false},
		{"GET", "https://a.cdn.example?k={{secret:key}}", "", false},
		{"GET", "https://cdn.example", "", false},
		{"GET", "https://mycdn.example", "", false},
		{"GET", "https://.cdn.example", "", false},
		{"GET", "http://[::1]", "", false},
		{"GET", "https://a.cdn.example", "https://other.example https://a.cdn.example", false},
		{"POST", "https://api.example.com", "https://a.cdn.example https://api.example.com", false},
	} {
		effect := abi.Effect{
			Kind: abi.EffectHTTP, Request: message(t, abi.HTTPRequest{Method: c.method, URL: c.url}, ""),
			Reply: message(t, abi.HTTPReply{Status: 200, Redirects: strings.Fields(c.redirects)}, ""),
		}
		if Permitted(grants, effect) != c.want {
			t.Errorf("%s %s then %q: permitted = %v", c.method, c.url, c.redirects, !c.want)
		}
	}
	ungranted := message(t, abi.HTTPRequest{URL: "https://other.example"}, "")
	for name, effect := range map[string]abi.Effect{
		"the clock":               {Kind: abi.EffectClock},
		"a wait":                  {Kind: abi.EffectWait},
		"an unknown kind":         {Kind: "disk"},
		"an attempt":              {Kind: abi.EffectHTTP, Request: ungranted, Reply: abi.Message{Fault: failed(timedOut)}},
		"a reply called a denial": {Kind: abi.EffectHTTP, Request: ungranted, Reply: abi.Message{Fault: denied("http"), Body: []byte("x")}},
	} {
		if Permitted(grants, effect) {
			t.Errorf("%s is permitted", name)
		}
	}
}

func TestGrantsFromFlags(t *testing.T) {
	for text, want := range map[string]abi.HTTPGrant{
		"api.example.com":   {Host: "api.example.com"},
		"*.example.com:444": {Host: "*.example.com", Ports: []int{444}},
		"[::1]:8080":        {Host: "::1", Ports: []int{8080}},
		"[::1]":             {Host: "::1"},
		"::1":               {Host: "::1"},
	} {
		got, err := ParseHost(text)
		if want.Methods = got.Methods; err != nil || !reflect.DeepEqual(got, want) || len(got.Methods) != 7 {
			t.Errorf("ParseHost(%q) = %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "*", "https://example.com", "http://example.com:80", "example.com/x", "example.com:0", "example.com:"} {
		if _, err := ParseHost(text); hint.Of(err) == "" {
			t.Errorf("ParseHost(%q): %v", text, err)
		}
	}
	got, err := GrantFor("https://API.example.com/v1")
	if err != nil || !reflect.DeepEqual(got, abi.HTTPGrant{Host: "api.example.com", Ports: []int{443}, Methods: []string{"POST"}}) {
		t.Errorf("GrantFor = %+v, %v", got, err)
	}
	for _, url := range []string{"localhost:8080", "https://me:hidden@example.com"} {
		if _, err := GrantFor(url); hint.Of(err) == "" || strings.Contains(err.Error(), "hidden") {
			t.Errorf("GrantFor(%q): %v", url, err)
		}
	}
}

func TestCheckGrants(t *testing.T) {
	hosts := []abi.HTTPGrant{{Host: "*.example.com", Ports: []int{443}, Methods: []string{"PROPFIND"}, Addresses: []string{"10.0.0.0/8", "::1"}}}
	key, data := abi.SecretGrant{Name: "model_key", Host: "api.example.com"}, abi.FolderGrant{Mount: "/data"}
	if err := CheckGrants(abi.Grants{HTTP: hosts, Secrets: []abi.SecretGrant{key}, Folders: []abi.FolderGrant{data}}); err != nil {
		t.Error(err)
	}
	for want, grants := range map[string]abi.Grants{
		`"a.example:80" is not a host`:          {HTTP: []abi.HTTPGrant{{Host: "a.example:80"}}},
		`"*.10.0.0.1" is not a host`:            {HTTP: []abi.HTTPGrant{{Host: "*.10.0.0.1"}}},
		`"0x7f.1" is not a host`:                {HTTP: []abi.HTTPGrant{{Host: "0x7f.1"}}},
		"no port 65536":                         {HTTP: []abi.HTTPGrant{{Host: "a", Ports: []int{65536}}}},
		`method "post"`:                         {HTTP: []abi.HTTPGrant{{Host: "a", Methods: []string{"post"}}}},
		`"lan" is not an address`:               {HTTP: []abi.HTTPGrant{{Host: "a", Addresses: []string{"lan"}}}},
		`"Key" is not the name`:                 {HTTP: hosts, Secrets: []abi.SecretGrant{{Name: "Key", Host: key.Host}}},
		"is not a single host":                  {HTTP: hosts, Secrets: []abi.SecretGrant{{Name: "key", Host: "*.example.com"}}},
		`:0" is not a single host`:              {HTTP: hosts, Secrets: []abi.SecretGrant{{Name: "key", Host: key.Host + ":0"}}},
		":9000, which the plugin may not reach": {HTTP: hosts, Secrets: []abi.SecretGrant{{Name: "key", Host: key.Host + ":9000"}}},
		"granted twice":                         {HTTP: hosts, Secrets: []abi.SecretGrant{key, key}},
		"may not reach":                         {Secrets: []abi.SecretGrant{key}},
		"not a clean absolute path":             {Folders: []abi.FolderGrant{{Mount: "/data/../x"}}},
		"two folders":                           {Folders: []abi.FolderGrant{data, data}},
	} {
		if err := CheckGrants(grants); hint.Of(err) == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s and a hint", err, want)
		}
	}
}

// Verification and reports read effects from a stranger's run.
func FuzzRecordedEffect(f *testing.F) {
	f.Add(`{"method":"GET","url":"https://a.example/?k={{secret:key}}"}`, `{"status":302,"redirects":["http://[::1]:80"]}`, "http GET https://b\x1b[2J")
	f.Add(`{"url":"https://a.example","headers":{"a":"b"}}`, "", "secret key \n")
	f.Fuzz(func(t *testing.T, request, reply, detail string) {
		effect := abi.Effect{Kind: abi.EffectHTTP, Request: abi.Message{Head: abi.JSON(request)}, Reply: abi.Message{Head: abi.JSON(reply)}}
		for _, effect.Reply.Fault = range []*abi.Fault{failed(detail), denied(detail)} {
			if text := Explain("demo", effect); text == "" || strings.ContainsAny(text, "\x1b\n\r") {
				t.Errorf("explanation %q", text)
			}
		}
		if reply != "" && Permitted(abi.Grants{}, effect) {
			t.Error("a reply is permitted without a grant")
		}
	})
}
