package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// A lock travels with its project, so it cannot show that this user has approved
// a server. That is noted in the user's data folder, for one project's folder, since
// a command such as "node server.js" means something else in another.

// trustVariable names the folder of a project whose lock needs no such note.
const trustVariable = "SPANSEAL_TRUST"

// Approve notes that this user lets the project start the servers of a lock.
func (c *Catalog) Approve(lock record.Lock) error {
	if isTrusted(c.project.Dir) {
		return nil
	}
	for name, pin := range lock.Servers {
		if err := approve(c.project.Dir, pin.Server); err != nil {
			return hint.Wrap(fmt.Errorf("noting your approval of the MCP server %q: %w", name, err), "set %s=%s instead", trustVariable, c.project.Dir)
		}
	}
	return nil
}

func approve(dir string, settings record.Server) error {
	path, err := approvalPath(dir, settings)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(dir+"\n"), 0o600)
}

func isApproved(dir string, settings record.Server) bool {
	path, err := approvalPath(dir, settings)
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil || isTrusted(dir)
}

// isTrusted ignores a relative path, which would trust any working folder.
func isTrusted(dir string) bool {
	named := os.Getenv(trustVariable)
	trusted, trustedErr := os.Stat(named)
	project, projectErr := os.Stat(dir)
	return filepath.IsAbs(named) && trustedErr == nil && projectErr == nil && os.SameFile(trusted, project)
}

func approvalPath(dir string, settings record.Server) (string, error) {
	data := disk.UserData()
	if data == "" {
		return "", errors.New("you have no data folder")
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	approved, err := record.Marshal([]any{[]byte(dir), settings})
	return filepath.Join(data, "approved", string(record.Sum(approved))), err
}
