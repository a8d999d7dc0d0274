package record

// ErasureFile is in a run whose corpus was erased because it held a document that
// had to be withdrawn. It is the one file that is ever added to a sealed run, and
// the manifest does not list it.
const ErasureFile = "erased.json"

// Erasure says which of a run's blobs are gone on purpose. Verification then treats
// the run as it does one in an export without its corpus.
type Erasure struct {
	// Entry is the index of the withdrawal in the log.
	Entry int64    `json:"entry"`
	Blobs []Digest `json:"blobs"`
}
