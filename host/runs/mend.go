package runs

import (
	"context"

	"github.com/spanseal/spanseal/host"
)

// Mending is what [Mend] did. It names runs as a [Withdrawal] does.
type Mending struct {
	Mended []string `json:"mended"`
	// Lacking are the runs with a blob of which there is no good copy.
	Lacking []string `json:"lacking"`
}

// Mend restores the modules and corpora that runs share. Editing such a file
// damages every run that has it. A good copy is taken from any other run, such as
// a new one on the same plugins and documents.
func Mend(ctx context.Context, h *host.Host) (*Mending, error) {
	s := openStore(h)
	defer s.Close()
	mended, lacking, err := s.Mend(ctx)
	if err != nil {
		return nil, err
	}
	return &Mending{namesOf(s, mended), namesOf(s, lacking)}, nil
}
