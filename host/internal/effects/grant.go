package effects

import (
	"context"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// toggle is a grant that is either on or off.
type toggle struct {
	name string
	// action completes "a plugin may ...".
	action string
	field  func(*abi.Grants) *bool
}

// switched returns the capability of a toggle that allows the effect of the same name.
func switched(kind abi.EffectKind, action string, field func(*abi.Grants) *bool, perform performer) capability {
	t := toggle{string(kind), action, field}
	return capability{
		grant:   t,
		effect:  kind,
		permits: func(grants abi.Grants, _ abi.Effect) bool { return t.on(grants) },
		perform: func(ctx context.Context, l *Live, request abi.Message) (any, []byte, *abi.Fault) {
			if !t.on(l.grants) {
				return nil, nil, denied(t.name)
			}
			return perform(ctx, l, request)
		},
	}
}

func (t toggle) on(grants abi.Grants) bool { return *t.field(&grants) }
func (t toggle) key() string               { return t.name }
func (toggle) check(abi.Grants) error      { return nil }

func (t toggle) names(grants abi.Grants) []string {
	if t.on(grants) {
		return []string{t.name}
	}
	return nil
}

func (t toggle) union(into *abi.Grants, more abi.Grants) {
	*t.field(into) = t.on(*into) || t.on(more)
}

func (t toggle) lacking(into *abi.Grants, wants, grants abi.Grants) {
	*t.field(into) = t.on(wants) && !t.on(grants)
}

func (t toggle) excess(asked, allowed abi.Grants) string {
	if t.on(asked) && !t.on(allowed) {
		return "permission to " + t.action
	}
	return ""
}

// list is a grant that has an entry for each thing allowed, such as a host.
type list[T any] struct {
	name  string
	field func(*abi.Grants) *[]T

	// The rest are about one entry.
	describe func(entry T) string
	validate func(entry T, earlier []T, all abi.Grants) error
	meets    func(entry, want T) bool
	// beyond is nil if no entry gives a way out of the sandbox.
	beyond func(entry T, asked, allowed abi.Grants) string
}

func (l list[T]) entries(grants abi.Grants) []T { return *l.field(&grants) }
func (l list[T]) key() string                   { return l.name }

func (l list[T]) check(grants abi.Grants) error {
	entries := l.entries(grants)
	for i, entry := range entries {
		if err := l.validate(entry, entries[:i], grants); err != nil {
			return &GrantError{l.name, i, err}
		}
	}
	return nil
}

func (l list[T]) names(grants abi.Grants) (names []string) {
	for _, entry := range l.entries(grants) {
		names = append(names, l.describe(entry))
	}
	return names
}

func (l list[T]) union(into *abi.Grants, more abi.Grants) {
	*l.field(into) = append(l.entries(*into), l.entries(more)...)
}

func (l list[T]) lacking(into *abi.Grants, wants, grants abi.Grants) {
	for _, want := range l.entries(wants) {
		if !slices.ContainsFunc(l.entries(grants), func(entry T) bool { return l.meets(entry, want) }) {
			*l.field(into) = append(l.entries(*into), want)
		}
	}
}

func (l list[T]) excess(asked, allowed abi.Grants) string {
	if l.beyond == nil {
		return ""
	}
	for _, entry := range l.entries(asked) {
		if excess := l.beyond(entry, asked, allowed); excess != "" {
			return excess
		}
	}
	return ""
}
