package server

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// spooledBodies is how many bodies of the largest size may wait on disk.
const spooledBodies = 64

// upload is a request's body, which is received whole before the request waits
// its turn. So a client that stalls holds up nobody. Unless it is small, it waits
// in a file.
type upload struct {
	spool  *spool
	caller *share
	small  bytes.Buffer
	file   *os.File
	size   int64
	// spooled is its share of the spool, and failure why it could not be written.
	spooled int64
	failure error
}

// spool is the room on disk for uploads.
type spool struct {
	dir  string
	room int64
	used atomic.Int64
}

func (u *upload) Write(data []byte) (n int, err error) {
	u.size += int64(len(data))
	if u.size <= smallBody {
		return u.small.Write(data)
	}
	if u.failure = u.reserve(); u.failure != nil {
		return 0, u.failure
	}
	n, u.failure = u.file.Write(data)
	return n, u.failure
}

// reserve makes room on disk for all that has arrived.
func (u *upload) reserve() (err error) {
	used, own := u.spool.used.Add(u.size-u.spooled), u.caller.spooled.Add(u.size-u.spooled)
	u.spooled = u.size
	if overdrawn(used, u.spool.room, own, u.spool.room/spooledBodies) {
		return refuse(http.StatusServiceUnavailable, "busy", "%d bytes of bodies are waiting already", u.spool.room)
	}
	if u.file != nil {
		return nil
	}
	if u.file, err = u.spool.create(); errors.Is(err, fs.ErrNotExist) { // the cache was deleted just then
		u.file, err = u.spool.create()
	}
	if err != nil {
		return err
	}
	// Without a name, it cannot outlive a crash. Windows refuses, and close tries again.
	_ = os.Remove(u.file.Name())
	return nil
}

func (s *spool) create() (*os.File, error) {
	if err := os.MkdirAll(s.dir, disk.PrivateDir); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.dir, "body-*")
}

// weight is what the upload counts towards [Limits.ActiveBytes]. Small ones are
// bounded by their number.
func (u *upload) weight() int64 { return u.spooled }

func (u *upload) bytes() ([]byte, error) {
	if u.file == nil {
		return u.small.Bytes(), nil
	}
	body := make([]byte, u.size)
	start := copy(body, u.small.Bytes())
	_, err := u.file.ReadAt(body[start:], 0)
	return body, err
}

func (u *upload) close() {
	u.spool.used.Add(-u.spooled)
	u.caller.spooled.Add(-u.spooled)
	if u.file != nil {
		_ = u.file.Close() // nothing in it is kept
		_ = os.Remove(u.file.Name())
	}
}

// receive reads the request's body into x.upload, which the caller closes.
func (x *exchange) receive() error {
	_, err := io.Copy(&x.upload, http.MaxBytesReader(x.ResponseWriter, x.request.Body, x.limits.Body))
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case x.upload.failure != nil:
		return x.upload.failure
	case over:
		return x.tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "too_slow", "the body did not arrive within %s", x.limits.Transfer)
	case err != nil:
		return refuse(http.StatusBadRequest, "malformed", "the body is cut short or badly framed")
	}
	x.bodyRead = true
	return nil
}

// body returns that of a gated request. Any other has none.
func (x *exchange) body() ([]byte, error) { return x.upload.bytes() }
