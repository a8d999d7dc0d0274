package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
)

const starter = `# A spanseal project. Paths are relative to this file.
# After a change, approve it with "spanseal lock". Commit this file and the lock.

# Documents to ask about: spanseal ask "…" --corpus policies
corpora:
#  policies: {path: documents, exclude: [drafts]}

# Who plays which part in a run: spanseal ask "…" --preset careful
presets:
#  careful: {tools: [calc.calculate], checks: [pii.check]}

# "spanseal plugin add" writes these. A plugin reaches nothing but its grants,
# such as   grants: {http: [{host: api.example.com}]}
plugins:
`

// Init writes a commented project file in dir, and returns its path. It never
// overwrites one.
func Init(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, project.FileName))
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", hint.Wrap(fmt.Errorf("%s exists already", path), "edit it, or add to it with `spanseal plugin add`")
	} else if err != nil {
		return "", err
	}
	_, err = file.WriteString(starter)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}
