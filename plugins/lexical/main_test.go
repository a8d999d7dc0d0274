package main

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

func TestExportsAnswerFromALaterPartOfADocument(t *testing.T) {
	const text, offset = "Visitors sign in. Records are kept for seven years.", 1000
	host := guesttest.New(t)
	call := func(export func() int32, in, out any) {
		t.Helper()
		if err := host.CallJSON(export, in, out); err != nil {
			t.Fatal(err)
		}
	}
	shard := host.AddBlob(abi.AppendShard(nil, []abi.ShardEntry{{ID: "doc", Text: []byte(text), Offset: offset, Size: 2000}}))
	var indexed abi.IndexOutput
	call(indexShard, abi.IndexInput{Shard: shard}, &indexed)

	query := abi.SearchInput{Query: "How long are records kept?", TopK: 8, Shards: []abi.ShardBlobs{{Text: shard, Index: &indexed.Index}}}
	var found abi.SearchOutput
	call(searchCorpus, query, &found)
	if len(found.Hits) != 1 || found.Hits[0].DocID != "doc" || *found.Hits[0].Span != (abi.Span{offset, offset + len(text)}) {
		t.Fatalf("hits %+v", found.Hits)
	}

	in := abi.ReasonInput{Question: query.Query, MaxCitations: 3, Evidence: []abi.Evidence{{ID: "e", Text: text}}, Notes: []abi.JSON{found.Notes}}
	var move abi.ReasonOutput
	call(reason, in, &move)
	if len(move.Claims) != 1 || move.Claims[0].Statement != "Records are kept for seven years." || move.Claims[0].Confidence < 0.8 {
		t.Fatalf("claims %+v", move.Claims)
	}

	var checked abi.CheckOutput
	call(ground, toCheck(in, move.Claims), &checked)
	if len(checked.Verdicts) != 1 || checked.Verdicts[0].Ruling != abi.Pass {
		t.Errorf("verdicts %+v", checked.Verdicts)
	}

	in.Answer = &abi.Answer{Text: "Records are kept for 7 years."}
	var cited abi.ReasonOutput
	call(citeAnswer, in, &cited)
	if len(cited.Claims) != 1 || len(cited.Claims[0].Supports) == 0 || cited.Claims[0].Supports[0].Ref != "e" {
		t.Errorf("cited %+v", cited.Claims)
	}
}

func toCheck(in abi.ReasonInput, claims []abi.Claim) abi.CheckInput {
	check := abi.CheckInput{Question: in.Question, Evidence: in.Evidence}
	for _, claim := range claims {
		support := claim.Supports[0]
		check.Claims = append(check.Claims, abi.CheckedClaim{
			ID: support.Ref + "-claim", Kind: claim.Kind, Statement: claim.Statement,
			Supports: []abi.Citation{{Ref: support.Ref, Span: *support.Span, Quote: claim.Statement}},
		})
	}
	return check
}

func TestExportsRefuseBadInput(t *testing.T) {
	host := guesttest.New(t)
	host.AddBlob([]byte("not a shard"))
	for _, c := range []struct {
		export      func() int32
		input, want string
	}{
		{indexShard, `{"shard": 0}`, "malformed shard"},
		{indexShard, `{"shard": 0, "chunking": {"chunk_chars": 5, "overlap_chars": 5}}`, "overlap_chars"},
		{searchCorpus, `{"query": "a", "top_k": 1, "constraints": {"bm25_b": 2}}`, "bm25_b"},
		{searchCorpus, `{"query": "a", "top_k": 1, "constraints": {"bm25_k1": "1"}}`, "constraints"},
		{searchCorpus, `{"query": "a", "top_k": 1, "shards": [{"text": 0}]}`, "no index"},
	} {
		if _, err := host.Call(c.export, c.input); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", c.input, err)
		}
	}
}
