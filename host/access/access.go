// Package access says who a server's callers are, and what each may do.
//
// [Users] are kept in the artifacts folder. A person or a program holds a
// token, of which only a digest is stored. A group stands for its members at an
// identity provider, whose tokens a [Provider] checks. Either way a token comes
// to an [Identity], which may do only what it was given.
package access

import (
	"errors"
	"slices"
)

// Role is a kind of caller.
type Role string

// The roles.
const (
	Asker   Role = "asker"   // asks of the corpora that they were given, and reads their own runs
	Auditor Role = "auditor" // reads and exports every run, and asks nothing
	Admin   Role = "admin"   // does both, with every corpus and plugin
)

// ErrToken means that a token is nobody's.
var ErrToken = errors.New("the token is missing or wrong")

// Identity is who holds a token. The zero value may do nothing.
type Identity struct {
	// Name is the caller in the log.
	Name string `json:"name"`
	// Roles has more than one only for a member of several groups.
	Roles []Role `json:"roles"`
	// Corpora and Plugins are those that an asker was given.
	Corpora []string `json:"corpora"`
	Plugins []string `json:"plugins"`

	// from are the holder or the groups whose rights these are.
	from []stored
}

// OperatorName is the caller who holds the server's own token.
const OperatorName = "admin"

// Operator returns the identity of the server's own token.
func Operator() Identity { return Identity{Name: OperatorName, Roles: []Role{Admin}} }

// Is reports whether the identity has any of the roles.
func (i Identity) Is(roles ...Role) bool {
	return slices.ContainsFunc(roles, func(role Role) bool { return slices.Contains(i.Roles, role) })
}

// ReadsAll reports whether the identity may read the runs of other callers.
func (i Identity) ReadsAll() bool { return i.Is(Auditor, Admin) }

// HasCorpus reports whether the identity may ask of a corpus.
func (i Identity) HasCorpus(name string) bool {
	return i.Is(Admin) || slices.Contains(i.Corpora, name)
}

// HasPlugin reports whether the identity may use a plugin that reaches beyond
// its input, such as one that is granted a folder.
func (i Identity) HasPlugin(name string) bool {
	return i.Is(Admin) || slices.Contains(i.Plugins, name)
}

// with returns the identity with all that user was given as well.
func (i Identity) with(user stored) Identity {
	i.from = append(slices.Clip(i.from), user)
	i.Roles = union(i.Roles, []Role{user.Role})
	i.Corpora = union(i.Corpora, user.Corpora)
	i.Plugins = union(i.Plugins, user.Plugins)
	return i
}

func union[T ~string](a, b []T) []T {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
