package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"syscall"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/remote"
)

// problem is a refusal as RFC 9457 has it. Nothing else about an error reaches
// a caller, because the host's own messages name its files.
type problem struct {
	Type      string `json:"type"`
	Title     string `json:"title"`
	Status    int    `json:"status"`
	Code      string `json:"code"`
	Detail    string `json:"detail"`
	Hint      string `json:"hint,omitzero"`
	RequestID string `json:"request_id"`
}

func (p problem) Error() string { return p.Detail }

func refuse(status int, code, format string, args ...any) problem {
	return problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (p problem) advise(format string, args ...any) problem {
	p.Hint = fmt.Sprintf(format, args...)
	return p
}

// invalid passes on an error that speaks of nothing but what the caller sent.
func invalid(code string, err error) problem {
	return refuse(http.StatusUnprocessableEntity, code, "%v", err).advise("%s", host.Hint(err))
}

const seeTheLog = "the server's log has the cause, under this request's id"

var errStopping = refuse(http.StatusServiceUnavailable, "stopping", "the server is stopping")

// problemOf returns what a caller may know of an error.
func problemOf(err error) problem {
	switch known, ok := errors.AsType[problem](err); {
	case ok:
		return known
	case errors.Is(err, host.ErrNoRun):
		return refuse(http.StatusNotFound, "no_such_run", "there is no run with that id").advise("give a whole id, as GET /v1/runs lists them")
	case errors.Is(err, host.ErrNothingToSearch):
		return refuse(http.StatusUnprocessableEntity, "no_corpus", "%v", host.ErrNothingToSearch).advise(`send "corpus" or "documents", and a preset that has a retriever`)
	case errors.Is(err, host.ErrDamaged):
		return refuse(http.StatusConflict, "damaged", "%v", host.ErrDamaged).advise("POST /v1/runs/{id}/verify lists all that is wrong")
	case errors.Is(err, audit.ErrUnretrieved):
		return refuse(http.StatusConflict, "repeats_context", "%v", audit.ErrUnretrieved).
			advise("a check repeated the text around a passage; add ?with_context=true to hand that over too")
	case errors.Is(err, audit.ErrHidden):
		return refuse(http.StatusConflict, "holds_hidden", "%v", audit.ErrHidden).
			advise("a file has an excluded attachment or blacked-out text; export without the corpus, or ask the server's operator")
	case errors.Is(err, remote.ErrNoWorker):
		return refuse(http.StatusServiceUnavailable, "no_worker", "no worker can be reached").advise(seeTheLog)
	case errors.Is(err, remote.ErrRefused):
		return refuse(http.StatusBadGateway, "worker_refused", "the workers do not allow what this run needs").advise(seeTheLog)
	case errors.Is(err, host.ErrTimeSpent):
		return refuse(http.StatusServiceUnavailable, "busy", "%v", host.ErrTimeSpent).advise("ask again later, or send fewer documents")
	case errors.Is(err, context.Canceled):
		return errStopping
	case disk.Full(err):
		return refuse(http.StatusInsufficientStorage, "disk_full", "the server has no room for another run")
	default:
		return refuse(http.StatusInternalServerError, "internal", "the server could not do it").advise(seeTheLog)
	}
}

// ofSystem reports whether an error comes from the server's machine, rather
// than from the data that it was handed.
func ofSystem(err error) bool {
	_, path := errors.AsType[*fs.PathError](err)
	_, link := errors.AsType[*os.LinkError](err)
	_, errno := errors.AsType[syscall.Errno](err)
	return path || link || errno || errors.Is(err, context.Canceled)
}
