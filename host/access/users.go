package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// tokenPrefix lets a scanner of secrets know a token that was left somewhere.
const tokenPrefix = "spanseal_"

// ErrNoUser means that a name is nobody's.
var ErrNoUser = errors.New("there is no such user")

// Users are those of an artifacts folder. A change by any process holds from the
// next call on. It is safe for concurrent use.
type Users struct {
	host *host.Host
	path string

	mu sync.Mutex
	// cached is what the file held when it had this stamp.
	cached *roll
	stamp  disk.Stamp
}

// stored is a user in the file. A token has 128 random bits, so its digest needs
// neither salt nor a slow hash.
type stored struct {
	User
	Token record.Digest `json:"token_sha256,omitzero"`
}

// roll is the content of the file. It is not changed once it is read.
type roll struct {
	Users []stored `json:"users"`

	byToken map[record.Digest]stored
	byName  map[string]stored
}

// OpenUsers returns the users of a host's artifacts folder. It reads nothing yet.
func OpenUsers(h *host.Host) *Users {
	return &Users{host: h, path: filepath.Join(h.Options().ArtifactsDir, store.UsersFile)}
}

// List returns the users, by name.
func (u *Users) List() ([]User, error) {
	current, err := u.current()
	if err != nil {
		return nil, err
	}
	users := make([]User, len(current.Users))
	for i, user := range current.Users {
		users[i] = user.User
	}
	return users, nil
}

// Add adds a user and returns their token, which cannot be had again. A group
// has none. Runs belong to a name, so one that is removed and added again keeps them.
func (u *Users) Add(ctx context.Context, user User) (token string, err error) {
	if err := user.validate(); err != nil {
		return "", err
	}
	user.Corpora, user.Plugins = union(user.Corpora, nil), union(user.Plugins, nil)
	user.Added = time.Now().UTC().Truncate(time.Second)
	added := stored{User: user}
	if !user.IsGroup() {
		token = tokenPrefix + rand.Text()
		added.Token = record.Sum([]byte(token))
	}
	err = u.changing(func(users []stored) error {
		// Names that differ only in case would be taken for one person in the log.
		if slices.ContainsFunc(users, func(other stored) bool { return strings.EqualFold(other.Name, user.Name) }) {
			return hint.Wrap(fmt.Errorf("there is a user %q already", user.Name), "to change their token or rights, `spanseal users remove` them first; they keep their runs")
		}
		// Nobody has a right that the log does not show.
		if err := u.logAdded(ctx, user); err != nil {
			return err
		}
		return u.write(append(users, added))
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Remove revokes a user's token, or what a group gave its members.
func (u *Users) Remove(ctx context.Context, name string) error {
	return u.changing(func(users []stored) error {
		at := slices.IndexFunc(users, func(user stored) bool { return user.Name == name })
		if at < 0 {
			return hint.Wrap(fmt.Errorf("%w: %.140q", ErrNoUser, name), "`spanseal users list` names them")
		}
		// A log that cannot be written must not keep a token alive.
		if err := u.write(slices.Delete(users, at, at+1)); err != nil {
			return err
		}
		if err := u.log(ctx, name, map[string]string{"change": "removed"}); err != nil {
			return fmt.Errorf("%s is removed, but the log does not say so: %w", name, err)
		}
		return nil
	})
}

// Identify returns who holds a token, or [ErrToken].
func (u *Users) Identify(token string) (Identity, error) {
	current, err := u.current()
	if err != nil {
		return Identity{}, err
	}
	// How long the look-up takes says something of the digest, and so nothing of a token.
	user, found := current.byToken[record.Sum([]byte(token))]
	if !found {
		return Identity{}, ErrToken
	}
	return Identity{Name: user.Name}.with(user), nil
}

// Revoked reports whether any user or group that an identity has its rights from
// has since been removed or changed. If that cannot be told, it has.
func (u *Users) Revoked(identity Identity) bool {
	if len(identity.from) == 0 {
		return false
	}
	current, err := u.current()
	return err != nil || slices.ContainsFunc(identity.from, func(then stored) bool {
		return !reflect.DeepEqual(then, current.byName[then.Name])
	})
}

// member returns the identity of somebody who is in these groups.
func (u *Users) member(name string, groups []string) (Identity, error) {
	current, err := u.current()
	if err != nil {
		return Identity{}, err
	}
	identity := Identity{Name: name}
	for _, group := range groups {
		if user, found := current.byName[GroupPrefix+group]; found {
			identity = identity.with(user)
		}
	}
	return identity, nil
}

// current reads the file again only if it may have changed.
func (u *Users) current() (*roll, error) {
	file, err := disk.Open(u.path)
	if errors.Is(err, fs.ErrNotExist) {
		return new(roll), nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stamp, settled := disk.StampOf(file)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.cached != nil && stamp == u.stamp {
		return u.cached, nil
	}
	read, err := readRoll(file)
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("reading the users in %s: %w", u.path, err), "restore the file, or delete it and add the users again")
	}
	if settled {
		u.cached, u.stamp = read, stamp
	}
	return read, nil
}

func readRoll(file io.Reader) (*roll, error) {
	read := &roll{byToken: map[record.Digest]stored{}, byName: map[string]stored{}}
	// A member that this version does not know might take a right away.
	if err := json.UnmarshalRead(file, read, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	for _, user := range read.Users {
		if err := user.validate(); err != nil {
			return nil, err
		}
		read.byName[user.Name] = user
		if !user.IsGroup() {
			read.byToken[user.Token] = user
		}
	}
	return read, nil
}

// changing hands a copy of the users to change, while no other process changes them.
func (u *Users) changing(change func([]stored) error) error {
	if err := store.Open(u.host.Options().ArtifactsDir).Create(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(u.path), disk.PrivateDir); err != nil {
		return err
	}
	return disk.Exclusively(u.path+".lock", func() error {
		current, err := u.current()
		if err != nil {
			return err
		}
		return change(slices.Clone(current.Users))
	})
}

// write replaces the file whole, and durably: a crash must not bring a revoked
// token back.
func (u *Users) write(users []stored) error {
	slices.SortFunc(users, func(a, b stored) int { return strings.Compare(a.Name, b.Name) })
	text, err := json.Marshal(roll{Users: users}, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	dir := filepath.Dir(u.path)
	draft, err := os.CreateTemp(dir, ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(append(text, '\n'))
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := disk.Replace(draft.Name(), u.path); err != nil {
		return err
	}
	return new(disk.Syncer).Sync(dir, filepath.Dir(dir))
}
