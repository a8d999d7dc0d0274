package effects

import (
	"fmt"
	"path"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// folderGrants are snapshots that travel with a run, so none is ever in excess.
var folderGrants = list[abi.FolderGrant]{
	name:     "folders",
	field:    func(g *abi.Grants) *[]abi.FolderGrant { return &g.Folders },
	describe: func(grant abi.FolderGrant) string { return "folder " + grant.Mount },
	validate: checkFolder,
	meets:    sameMount,
}

func sameMount(a, b abi.FolderGrant) bool { return a.Mount == b.Mount }

func checkFolder(grant abi.FolderGrant, earlier []abi.FolderGrant, _ abi.Grants) error {
	if !path.IsAbs(grant.Mount) || path.Clean(grant.Mount) != grant.Mount {
		return hint.Wrap(fmt.Errorf("mount %q is not a clean absolute path", grant.Mount),
			"write the path that the plugin sees, as in /data")
	}
	if slices.ContainsFunc(earlier, func(other abi.FolderGrant) bool { return sameMount(grant, other) }) {
		return hint.Wrap(fmt.Errorf("two folders are mounted at %q", grant.Mount), "give each folder its own mount")
	}
	return nil
}
