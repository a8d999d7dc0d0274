package fleet

import "github.com/spanseal/spanseal/host/internal/remote"

// The tests stand between a submitter and a worker, and put other work on the queue.
var (
	WorkOn = work
	Worker = Allowance.worker
)

func Delegate(c *Client) remote.Delegate { return c.do }
