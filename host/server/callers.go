package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
)

// roles are those that may use a route. With none, nobody may.
type roles []access.Role

var (
	askers   = roles{access.Asker, access.Admin}
	auditors = roles{access.Auditor, access.Admin}
	admins   = roles{access.Admin}
	anyRole  = roles{access.Asker, access.Auditor, access.Admin}
)

// labelsHeader holds labels for the log, written as a URL's query is.
const labelsHeader = "Spanseal-Labels"

var errUnauthorized = refuse(http.StatusUnauthorized, "unauthorized", "%v", access.ErrToken).advise("send the header `Authorization: Bearer TOKEN`")

func bearerOf(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// identify returns who holds a token now.
func (s *Server) identify(ctx context.Context, token string) (access.Identity, error) {
	if token == "" {
		return access.Identity{}, errUnauthorized
	}
	if s.token.matches(token) {
		return access.Operator(), nil
	}
	// Only a provider's token has dots, which part its header, claims and signature.
	if s.provider != nil && strings.Contains(token, ".") {
		who, err := s.provider.Identify(ctx, token)
		if errors.Is(err, access.ErrToken) {
			// Why it was refused is for the operator's log.
			err = fmt.Errorf("%w: %w", errUnauthorized, err)
		}
		return who, err
	}
	who, err := s.users.Identify(token)
	if errors.Is(err, access.ErrToken) {
		err = errUnauthorized
	}
	return who, err
}

// authorize learns who is calling, and refuses any who has none of the roles.
func (s *Server) authorize(x *exchange, allowed roles) (err error) {
	if x.who, err = s.identify(x.request.Context(), bearerOf(x.request)); err != nil {
		return err
	}
	if len(x.who.Roles) == 0 {
		return refuse(http.StatusForbidden, "forbidden", "none of your groups has a role on this server").advise("its operator can give one a role")
	}
	if !x.who.Is(allowed...) {
		return refuse(http.StatusForbidden, "forbidden", "this is for the roles %q, and yours are %q", allowed, x.who.Roles)
	}
	caller, err := callerOf(x.request.Header, x.who)
	if err != nil {
		return refuse(http.StatusBadRequest, "malformed", "the header %s: %v", labelsHeader, err).advise("write labels as in `%s: ticket=T-17&team=legal`", labelsHeader)
	}
	x.life = host.WithCaller(s.life, caller)
	x.request = x.request.WithContext(host.WithCaller(x.request.Context(), caller))
	return nil
}

// callerOf returns what the log will say of a request's caller.
func callerOf(header http.Header, who access.Identity) (host.Caller, error) {
	caller := host.Caller{Name: who.Name, Traceparent: header.Get("Traceparent"), Labels: map[string]string{}}
	labels, err := url.ParseQuery(strings.Join(header.Values(labelsHeader), "&"))
	if err != nil {
		return caller, err
	}
	for name, values := range labels {
		if len(values) > 1 {
			return caller, fmt.Errorf("the label %.80q is repeated", name)
		}
		caller.Labels[name] = values[0]
	}
	return caller, caller.Validate()
}

func me(x *exchange) error { return x.reply(x.who) }
