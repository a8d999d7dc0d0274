package audit

import (
	"errors"
	"fmt"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
)

// readCheckpoints reads files that an auditor kept. The export of a period stands
// for its checkpoint, and is also returned whole.
func readCheckpoints(paths []string) (checkpoints []log.Checkpoint, exports []*log.Checked, err error) {
	const zipMagic = "PK"
	for _, path := range paths {
		if start, _ := disk.ReadHead(path, int64(len(zipMagic))); string(start) == zipMagic {
			export, err := readExportedLog(path)
			if err != nil {
				return nil, nil, err
			}
			checkpoints, exports = append(checkpoints, export.Checkpoints[0]), append(exports, export)
			continue
		}
		checkpoint, err := log.ReadCheckpoint(path)
		if err != nil {
			return nil, nil, err
		}
		checkpoints = append(checkpoints, checkpoint)
	}
	return checkpoints, exports, nil
}

func readExportedLog(path string) (*log.Checked, error) {
	locator := locate.New("")
	defer locator.Close()
	shelf, err := locator.Shelf(path)
	if err != nil {
		return nil, err
	}
	checked, err := shelf.CheckLog(func(log.Entry, bool) {})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return checked, nil
}

// follow holds an export to the other exports of its log. Each is whole by itself,
// so only together do they show an entry that was dated into a period which had
// been handed over already.
func (l *auditedLog) follow(exports []*log.Checked) {
	this := l.checked
	var previous *log.Checked
	for _, other := range exports {
		if other.Origin != this.Origin {
			continue
		}
		head := other.Checkpoints[0]
		if head.Tree.N <= this.Size && !l.Verdict.Failed() {
			if err := this.Continues(head); errors.Is(err, log.ErrRewritten) {
				l.rule(Rewritten, err)
			}
		}
		adjoins := other.Period.Since.Before(this.Period.Since) && !other.Period.Until.Before(this.Period.Since)
		if adjoins && (previous == nil || other.End > previous.End) {
			previous = other
		}
	}
	if previous != nil && previous.End < this.First {
		l.rule(BadTime, fmt.Errorf("entries %d to %d are dated before this period, but %s, which reaches up to it, does not have them",
			previous.End, this.First-1, previous.Checkpoints[0].Name))
	}
}
