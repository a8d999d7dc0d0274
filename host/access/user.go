package access

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// GroupPrefix starts the name of a [User] that stands for a group of the
// identity provider. The rest is the group as the provider's tokens spell it.
const GroupPrefix = "group:"

// User is the holder of a token, or a group.
type User struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Corpora are the names of those that an asker may use. With none, they can
	// ask only of documents that they send.
	Corpora []string `json:"corpora"`
	// Plugins are those that reach beyond their input which an asker may use.
	Plugins []string  `json:"plugins"`
	Added   time.Time `json:"added"`
}

// IsGroup reports whether the user stands for a group, and so has no token.
func (u User) IsGroup() bool { return strings.HasPrefix(u.Name, GroupPrefix) }

// A holder's name has no colon, so that nobody passes in the log for a caller
// from the identity provider or from the machine itself.
var (
	holderName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.@+-]*$`) })
	groupName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + GroupPrefix + `[^\pC\s](\PC*[^\pC\s])?$`) })
	// rightName is that of a corpus or a plugin. It may be a folder's, but is no path.
	rightName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^\pC/\\]+$`) })
)

func (u User) validate() error {
	switch {
	case tooLong(strings.TrimPrefix(u.Name, GroupPrefix)), !holderName().MatchString(u.Name) && !groupName().MatchString(u.Name):
		return hint.Wrap(fmt.Errorf("%.140q cannot be a user's name", u.Name),
			"use up to 128 letters, digits and _.@+-, or %sNAME for a group of the identity provider", GroupPrefix)
	case strings.EqualFold(u.Name, OperatorName):
		return hint.Wrap(fmt.Errorf("the name %q is that of the server's own token", OperatorName), "choose another")
	case !slices.Contains([]Role{Asker, Auditor, Admin}, u.Role):
		return hint.Wrap(fmt.Errorf("there is no role %.40q", u.Role), "the roles are %s, %s and %s", Asker, Auditor, Admin)
	case u.Role != Asker && len(u.Corpora)+len(u.Plugins) > 0:
		return hint.Wrap(errors.New("only an asker can be held to some corpora or plugins"), "an %s reads every run, whatever its corpus", u.Role)
	}
	for _, name := range slices.Concat(u.Corpora, u.Plugins) {
		if tooLong(name) || !rightName().MatchString(name) {
			return hint.Wrap(fmt.Errorf("%.140q is not the name of a corpus or a plugin", name),
				"give its name in spanseal.yaml or, for a folder that is served by its path, the folder's own name")
		}
	}
	return nil
}

// tooLong counts apart from the patterns, in which a count would slow every start.
func tooLong(name string) bool { return utf8.RuneCountInString(name) > 128 }
