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
	maxChunk   = 128 << 10
	// stallTime is how long a transfer may make no progress.
	stallTime = 3 * requestTime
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
			if err = l.upload(ctx, layout.blobs, name, content); err != nil {
				return hint.Wrap(fmt.Errorf("storing %s: %w", name, err), "if the object store %s is full, raise its max_bytes", blobBucket)
			}
			return nil
		})
	})
	return err
}

// upload stores an object in chunks that fit a message. It gives up once it has
// stalled, since a leader that is lost acknowledges none of those it was sent.
func (l *link) upload(ctx context.Context, blobs jetstream.ObjectStore, name string, content io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stalled := time.AfterFunc(stallTime, cancel)
	defer stalled.Stop()
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(maxChunk, l.room()))}}
	_, err := blobs.Put(ctx, meta, watched{content, stalled})
	return err
}

// watched is a reader that winds a timer back whenever it is read.
type watched struct {
	io.Reader
	stalled *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.stalled.Reset(stallTime)
	return w.Reader.Read(p)
}

// room returns the most bytes that the body of a message may have.
func (l *link) room() int64 { return max(l.conn.MaxPayload()-headerRoom, 1) }

// describe finds a whole object. An upload that fails, as in a full store, can
// leave a description without its chunks, which a reader would wait for.
func (l *link) describe(ctx context.Context, layout *layout, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	info, err := layout.blobs.GetInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	stream, err := l.js.Stream(ctx, blobStream)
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
func (l *link) open(ctx context.Context, name string) (content io.ReadCloser, err error) {
	const slowest = 1 << 20 // bytes a second
	err = l.within(ctx, requestTime, func(starting context.Context, layout *layout) error {
		info, err := l.describe(starting, layout, name)
		if err != nil {
			return err
		}
		reading, cancel := context.WithTimeout(ctx, stallTime+time.Duration(min(info.Size, 1<<40)/slowest)*time.Second)
		defer context.AfterFunc(starting, cancel)() // only the start is held to the time of a request
		object, err := layout.blobs.Get(reading, name)
		if err != nil {
			cancel()
			return err
		}
		content = download{object, cancel}
		return nil
	})
	return content, err
}

// store returns once the server has stored a message, and says whether this is
// the first with its subject. Storing one twice is therefore harmless.
func (l *link) store(ctx context.Context, msg *nats.Msg) (first bool, err error) {
	if body := msg.Data; int64(len(body)) > l.room() {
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
