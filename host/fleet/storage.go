package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// headerRoom is the part of a message that is kept for its headers.
	headerRoom = 1 << 10
	// maxBody bounds an order or a reply, in which bytes grow by a third.
	maxBody = 2 * record.MaxRunBytes
)

// share puts an object on the server, unless one is there that will outlive
// the jobs that are sent now.
func (l *link) share(ctx context.Context, name string, open func(context.Context) (io.ReadCloser, error)) error {
	_, err := l.session().shared.Get(ctx, name, func() (struct{}, error) {
		return struct{}{}, l.within(ctx, time.Hour, func(ctx context.Context, layout *layout) error {
			info, err := l.describe(ctx, layout, name)
			if err == nil && (layout.blobAge == 0 || time.Since(info.ModTime) < layout.blobAge/2) {
				return nil
			} else if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
				return err
			}
			content, err := open(ctx)
			if err != nil {
				return err
			}
			defer content.Close()
			if _, err = layout.blobs.Put(ctx, jetstream.ObjectMeta{Name: name}, content); err != nil {
				return hint.Wrap(fmt.Errorf("storing %s: %w", name, err), "if the object store %s is full, raise its max_bytes", blobBucket)
			}
			return nil
		})
	})
	return err
}

// describe finds a whole object. An upload that fails, as in a full store, can
// leave a description without its chunks, which a reader would wait for.
func (l *link) describe(ctx context.Context, layout *layout, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	info, err := layout.blobs.GetInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	stream, err := l.js.Stream(ctx, "OBJ_"+blobBucket)
	if err != nil {
		return nil, err
	}
	chunks := "$O." + blobBucket + ".C." + info.NUID
	held, err := stream.Info(ctx, jetstream.WithSubjectFilter(chunks))
	if err == nil && held.State.Subjects[chunks] != uint64(info.Chunks) {
		err = jetstream.ErrObjectNotFound
	}
	return info, err
}

// download is an object being read.
type download struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (d download) Close() error {
	d.cancel()
	return d.ReadCloser.Close()
}

// open starts to read an object. The client ends a stalled read only at its
// deadline, so that allows for a slow network and no more.
func (l *link) open(ctx context.Context, name string) (io.ReadCloser, error) {
	const slowest = 1 << 20 // bytes a second
	var blobs jetstream.ObjectStore
	var info *jetstream.ObjectInfo
	err := l.within(ctx, requestTime, func(ctx context.Context, layout *layout) (err error) {
		blobs = layout.blobs
		info, err = l.describe(ctx, layout, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*requestTime+time.Duration(min(info.Size, 1<<40)/slowest)*time.Second)
	content, err := blobs.Get(ctx, name)
	if err != nil {
		cancel()
		return nil, err
	}
	return download{content, cancel}, nil
}

// store returns once the server has stored a message, and says whether this is
// the first with its subject. Storing one twice is therefore harmless.
func (l *link) store(ctx context.Context, msg *nats.Msg) (first bool, err error) {
	if body := msg.Data; int64(len(body)) > l.conn.MaxPayload()-headerRoom {
		name := msg.Subject + "." + string(record.Sum(body))
		if err := l.share(ctx, name, func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }); err != nil {
			return false, err
		}
		msg.Header.Set(objectHeader, name)
		msg.Data = nil
	}
	err = l.within(ctx, requestTime, func(ctx context.Context, _ *layout) error {
		_, err := l.js.PublishMsg(ctx, msg, jetstream.WithExpectLastSequencePerSubject(0))
		return err
	})
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		return false, nil
	}
	return err == nil, err
}

// body returns what [link.store] was given. The client checks an object
// against its SHA-256.
func (l *link) body(ctx context.Context, header nats.Header, data []byte) ([]byte, error) {
	name := header.Get(objectHeader)
	if name == "" {
		return data, nil
	}
	content, err := l.open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if data, err = io.ReadAll(io.LimitReader(content, maxBody+1)); len(data) > maxBody {
		return nil, fmt.Errorf("the message is over %d MiB", maxBody>>20)
	}
	return data, err
}

// forget deletes the object that held a message's body, if there is one. Should
// that fail, the object expires.
func (l *link) forget(ctx context.Context, header nats.Header) {
	if name := header.Get(objectHeader); name != "" {
		_ = l.within(ctx, requestTime, func(ctx context.Context, layout *layout) error { return layout.blobs.Delete(ctx, name) })
	}
}
