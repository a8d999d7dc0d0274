package main

import (
	"errors"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/reason"
	"github.com/spanseal/spanseal/plugins/semantic/internal/retrieve"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport index
func indexShard() int32 {
	return guest.Index(func(in abi.IndexInput) (abi.IndexOutput, error) {
		var outlines []byte
		if in.Outline != nil {
			outlines = guest.Blob(*in.Outline).Bytes()
		}
		embed := in.CorpusBytes <= retrieve.MaxEmbedded
		index, pieces, err := retrieve.Index(guest.Blob(in.Shard).Bytes(), outlines, in.Chunking, embed)
		if err != nil {
			return abi.IndexOutput{}, err
		}
		out := abi.IndexOutput{Index: int(guest.BlobOf(index))}
		if !embed {
			return out, nil
		}
		entries := make([]abi.ShardEntry, len(pieces))
		for i, piece := range pieces {
			entries[i] = abi.ShardEntry{Text: []byte(piece), Size: len(piece)}
		}
		out.Pieces = new(int(guest.BlobOf(abi.AppendShard(nil, entries))))
		return out, nil
	})
}

//go:wasmexport embed
func embedPiece() int32 {
	return guest.Bytes(func(piece []byte) ([]byte, error) {
		embedder, err := open(model.Embedder)
		if err != nil {
			return nil, err
		}
		return retrieve.Vectors(embedder, string(piece)), nil
	})
}

//go:wasmexport search
func searchCorpus() int32 {
	return guest.Search(func(in abi.SearchInput) (abi.SearchOutput, error) {
		embedder, err := open(model.Embedder)
		if err != nil {
			return abi.SearchOutput{}, err
		}
		out, doubt, err := retrieve.Search(embedder, in, func(number int) words.Blob { return guest.Blob(number) })
		if doubt != "" {
			guest.Warn(abi.DoubtLog + doubt)
		}
		return out, err
	})
}

//go:wasmexport reason
func answerQuestion() int32 {
	return guest.Reason(func(in abi.ReasonInput) (abi.ReasonOutput, error) {
		models, err := openForReasoning()
		if err != nil {
			return abi.ReasonOutput{}, err
		}
		out, byWords := reason.Reason(in, models)
		if byWords {
			guest.Warn(abi.DoubtLog + "The models do not know this language, so only words were compared.")
		}
		return out, nil
	})
}

// openForReasoning opens the reranker, and the reader and the referee if the set has them.
func openForReasoning() (models reason.Models, err error) {
	if models.Reranker, err = open(model.Reranker); err != nil {
		return models, err
	}
	switch reader, err := model.Open(model.Reader); {
	case err == nil:
		models.Reader = reader
	case !errors.Is(err, model.ErrAbsent):
		return models, err
	}
	switch referee, err := model.Open(model.Referee); {
	case err == nil:
		models.Referee = referee
	case !errors.Is(err, model.ErrAbsent):
		return models, err
	}
	return models, nil
}

// open returns a model that a function cannot do without.
func open(role model.Role) (*model.Model, error) {
	opened, err := model.Open(role)
	if err != nil {
		return nil, errors.New("opening the " + string(role) + ": " + err.Error())
	}
	return opened, nil
}
