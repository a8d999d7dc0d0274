package runs

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// gist is what a run says to a reader. Reading it costs a fraction of verifying
// the run.
type gist struct {
	question, answer string
	// given is the answer that a check was given.
	given   string
	sources []string
	// manifest is the digest of the manifest, if the files that were read match it.
	manifest record.Digest
}

// readGist returns what it could read, and an error unless that was all.
func readGist(folder fs.FS) (g gist, err error) {
	manifest, manifestText, manifestErr := store.ReadManifest(folder)
	specText, specErr := store.ReadFile(folder, record.SpecFile, 2*record.MaxSpecBytes)
	var spec record.Spec
	if json.Unmarshal(specText, &spec) == nil {
		g.question, g.given = spec.Description, spec.Answer
	}
	var citations citations
	trace, traceErr := scanTrace(folder, citations.read)
	g.question = answer.Question(g.question, citations.moves)
	g.answer, g.sources = citations.ending.Answer, citations.sources()
	err = errors.Join(manifestErr, specErr, traceErr)
	if err == nil && manifest.Files[record.SpecFile] == record.Sum(specText) && manifest.Files[record.TraceFile] == trace {
		g.manifest = record.Sum(manifestText)
	}
	return g, err
}

// scanTrace visits each line of a run's trace, and returns the digest of them all.
func scanTrace(folder fs.FS, visit func(line []byte)) (record.Digest, error) {
	file, err := folder.Open(record.TraceFile)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	lines := bufio.NewScanner(io.TeeReader(file, sum))
	lines.Buffer(make([]byte, 32<<10), record.MaxRunBytes)
	for lines.Scan() {
		visit(lines.Bytes())
	}
	return record.Digest(hex.EncodeToString(sum.Sum(nil))), lines.Err()
}

// citations gathers from a trace which documents its answer rests on.
type citations struct {
	evidence []*record.Evidence
	claims   []*record.Claim
	ending   record.Ending
	// moves are those in which an agent may have given its question.
	moves [][]byte
}

func (c *citations) read(line []byte) {
	// A canonical event starts with the member that its type names. Calls are most
	// of a trace, and are not worth parsing.
	wanted := func(start string) bool { return bytes.HasPrefix(line, []byte(start)) }
	var event record.Event
	restates := bytes.Contains(line, []byte(`\"state\":{\"question\"`))
	if !restates && !slices.ContainsFunc([]string{`{"evidence"`, `{"claim"`, `{"ending"`}, wanted) || json.Unmarshal(line, &event) != nil {
		return
	}
	switch {
	case event.Call != nil && event.Call.Function == host.AgentReasoner:
		c.moves = append(c.moves, []byte(event.Call.Output.Text))
	case event.Evidence != nil:
		c.evidence = append(c.evidence, event.Evidence)
	case event.Claim != nil:
		c.claims = append(c.claims, event.Claim)
	case event.Ending != nil:
		c.ending = *event.Ending
	}
}

// sources returns the cited documents, in the order in which they were found.
func (c *citations) sources() (documents []string) {
	cited := map[string]bool{}
	for _, id := range c.ending.Claims {
		cited[id] = true
	}
	// A claim cites only what came before it.
	for _, claim := range slices.Backward(c.claims) {
		for _, support := range claim.Supports {
			cited[support.Ref] = cited[support.Ref] || cited[claim.ID]
		}
	}
	// Only a search is answered without claims, and its answer is all that it found.
	searched := c.ending.Outcome == record.Answered && len(c.claims) == 0
	for _, evidence := range c.evidence {
		if (searched || cited[evidence.ID]) && evidence.DocID != "" && !slices.Contains(documents, evidence.DocID) {
			documents = append(documents, evidence.DocID)
		}
	}
	return documents
}

func readMeta(folder fs.FS) (meta record.Meta, err error) {
	text, err := store.ReadFile(folder, record.MetaFile, 2*record.MaxSpecBytes)
	if err == nil {
		err = json.Unmarshal(text, &meta)
	}
	return meta, err
}

// modified returns the zero time for a folder that has gone.
func modified(dir string) time.Time {
	info, err := os.Lstat(dir)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC()
}
