package access

import (
	"context"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/log"
)

// logAdded gives each right an entry of its own, since a label has room for only
// so many names.
func (u *Users) logAdded(ctx context.Context, user User) error {
	changes := []map[string]string{{"change": "added", "role": string(user.Role)}}
	for _, corpus := range user.Corpora {
		changes = append(changes, map[string]string{"change": "given", "corpus": corpus})
	}
	for _, plugin := range user.Plugins {
		changes = append(changes, map[string]string{"change": "given", "plugin": plugin})
	}
	for _, change := range changes {
		if err := u.log(ctx, user.Name, change); err != nil {
			return err
		}
	}
	return nil
}

// log appends an entry about a user, whose labels say what changed.
func (u *Users) log(ctx context.Context, name string, change map[string]string) error {
	_, err := u.host.Log().Append(log.WithLabels(ctx, change), host.LogEntry{Event: host.EventUsers, Subject: name})
	return err
}
