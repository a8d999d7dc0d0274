package verify

import (
	"errors"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// checkGather cuts each hit from the corpus again, and expects that evidence.
func (a *audit) checkGather(s *step) bool {
	if a.Corpus != nil && a.Corpus.Listing().Documents == 0 {
		a.fail(s, record.EmptyCorpus, provenance, string(record.EmptyCorpus), "corpus", "the corpus has no document that could be read")
		return true
	}
	if len(s.node.Functions) == 0 {
		return a.checkSources(s)
	}
	var found []*rules.Item
	for _, retriever := range s.node.Functions {
		handed, whole := a.checkIndex(s, retriever)
		if !whole || s.failure != "" {
			return whole
		}
		call, whole := a.checkCall(s, retriever, handed)
		if call == nil || call.Fault != nil {
			return whole
		}
		want := abi.SearchInput{Query: s.node.Query, TopK: s.node.TopK, Constraints: a.graph.Constraints.Shared, Shards: handed.Shards}
		if !a.same(callLinkage, "input_differs", call.ID, "the input of the search", abi.JSON(call.input), want) {
			return false
		}
		search, err := a.ledger.ReadSearch(call.Call, call.input, call.result.Output, s.node.TopK, a.documents)
		if errors.Is(err, rules.ErrInvalidHit) {
			a.fail(s, record.InvalidHit, provenance, string(record.InvalidHit), call.ID, "%s: %v", retriever, err)
			return len(s.events) <= 1 || a.damage(provenance, "evidence_not_in_corpus", call.ID, "the trace has evidence that the pinned corpus lacks: %v", err)
		} else if err != nil {
			return a.damage(provenance, "corpus_unreadable", call.ID, "%v", err)
		}
		found = append(found, search.Items...)
	}
	return a.checkEvidence(s, found)
}

// checkSources expects each source of a given answer as evidence.
func (a *audit) checkSources(s *step) bool {
	found, err := a.ledger.ReadSources(a.documents)
	if errors.Is(err, rules.ErrInvalidSources) {
		a.fail(s, record.InvalidHit, provenance, string(record.InvalidHit), "sources", "%v", rules.ErrInvalidSources)
		return true
	} else if err != nil {
		return a.damage(provenance, "corpus_unreadable", s.node.ID, "%v", err)
	}
	return a.checkEvidence(s, found)
}

func (a *audit) checkTool(s *step) bool {
	if len(s.node.Functions) == 0 {
		a.fail(s, record.InvalidRequest, toolCapability, string(record.InvalidRequest), s.node.ID,
			"in round %d the reasoner asked for a tool that it was not offered, or for a search without a valid query", s.node.Round)
		return true
	}
	if s.node.Approved && !s.cut && s.events[0].Failure == record.UnresolvedReference {
		a.fail(s, record.UnresolvedReference, planShape, string(record.UnresolvedReference), s.node.ID,
			"the input of step %q refers to a value that is not there: %.500s", s.node.Name, s.node.Input)
		return true
	}
	call, whole := a.checkCall(s, s.node.Functions[0], rules.Handed{})
	if call == nil {
		return whole
	}
	if want := s.node.Blob; want != "" && call.Input.SHA256 != want {
		return a.damage(callLinkage, "input_differs", call.ID, "the call has the input %s, but the plan has %s", call.Input.SHA256, want)
	}
	if item := rules.ReadToolResult(call.Call, call.input, call.result.Output); item != nil && call.Fault == nil && a.descriptor.Mode != record.ModeCall {
		return a.checkEvidence(s, []*rules.Item{item})
	}
	return true
}

func (a *audit) checkEvidence(s *step, found []*rules.Item) bool {
	for _, item := range found {
		if !a.ledger.Admit(item) {
			continue
		}
		a.summary.Evidence++
		want := item.Evidence
		if a.format.HasFrames() && len(s.events) > 0 && s.events[0].Evidence != nil {
			want.Outline = s.events[0].Evidence.Outline // checkFrames compares it
		}
		if !a.expect(s, provenance, item.ID, record.Event{Type: record.EvidenceFound, Evidence: &want}) {
			return false
		}
		if path := a.run.TextPath(item.SHA256); a.run.Texts[item.SHA256] != item.Text {
			return a.damage(evidencePaths, "evidence_differs", path, "%s does not hold the %d bytes at its origin", path, len(item.Text))
		}
	}
	return true
}

// checkIndex returns the blobs that a retriever is handed. The first time, it
// takes the event that says how its index was made.
func (a *audit) checkIndex(s *step, retriever record.Ref) (rules.Handed, bool) {
	if a.Corpus == nil {
		return rules.Handed{}, true
	}
	export := a.Contracts.Function(retriever).Index
	if export != "" && a.indexes[retriever] == nil {
		event, ok := s.take(record.IndexUsed)
		if !ok {
			return rules.Handed{}, s.cut && len(s.events) == 0 || a.damage(provenance, "event_missing", s.node.ID, "the search does not say how the index of %q was made", retriever)
		}
		if !a.checkProvenance(event, retriever) {
			return rules.Handed{}, false
		}
	}
	index := a.indexes[retriever]
	if index != nil {
		if shard, failed := index.Failed(); failed {
			message := "the index function of " + string(retriever) + " named no blob that it had created"
			if plugin, _ := a.descriptor.Plugin(retriever.Plugin()); shard.Call.Fault != nil {
				message = (&made{Call: &shard.Call}).explain(plugin)
			}
			a.fail(s, record.IndexFailed, provenance, string(record.IndexFailed), s.node.ID, "%s", message)
		}
	}
	return a.SearchBlobs(retriever, index), true
}

func (a *audit) checkProvenance(event record.Event, retriever record.Ref) bool {
	subject, index := eventName(event), new(record.IndexProvenance)
	text, err := a.blobs.ReadBlob(event.Index.Provenance)
	if err == nil {
		err = record.Unmarshal(text, index)
	}
	if err != nil {
		return a.damage(provenance, "index_differs", subject, "the provenance that %s names cannot be read: %v", subject, err)
	}
	shards, chunking := a.Corpus.Listing().Text.Shards, a.graph.Constraints.Chunking
	if index.Corpus != a.descriptor.Corpus || len(index.Shards) != len(shards) || event.Index.Retriever != retriever || event.Index.Fuel != index.Fuel() {
		return a.damage(provenance, "index_differs", subject, "%s is not of the index that %q made of the %d shards of this corpus", subject, retriever, len(shards))
	}
	calls, err := a.IndexCalls(retriever, chunking)
	if err != nil || !a.same(provenance, "index_differs", subject, "the chunking of the index", index.Chunking, chunking) {
		return false
	}
	for i, shard := range index.Shards {
		want := record.NewCall("", calls[i].Function, record.Payload{SHA256: record.Sum(calls[i].Input)}, calls[i].Blobs, 0)
		if call := shard.Call; call.ID != want.ID || call.ContentID("") != want.ID || len(call.Effects) > 0 {
			return a.damage(provenance, "index_differs", subject, "index call %d of %s is not an effect-free call of %q on shard %s", i, subject, want.Function, shards[i].Blob)
		}
	}
	a.summary.Fuel += event.Index.Fuel
	a.indexes[retriever] = index
	return true
}
