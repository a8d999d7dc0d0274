package plugin

import (
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

func TestHyperMCPHostIsAsLocksPinIt(t *testing.T) {
	const pinned = "56cc29e694eeba7d3890c2238b2490e05b65593172c2d5952a5871a974faf7e6"
	if got := record.Sum(hyperMCPHost); got != pinned {
		t.Errorf("its digest is now %s, so every lock with a hyper-mcp plugin would have to be approved again", got)
	}
	testkit.CheckAssembled(t, ".")
}
