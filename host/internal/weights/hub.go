package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/store"
)

// Hub is Hugging Face, or a server that answers like it.
type Hub struct {
	Endpoint string
	// Token, if set, goes to the endpoint's origin and to no other.
	Token string
}

// HubFromEnvironment follows the variables that Hugging Face's own tools do.
func HubFromEnvironment() Hub {
	return Hub{cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), strings.TrimSpace(os.Getenv("HF_TOKEN"))}
}

const (
	// maxSilence is how long a transfer may bring nothing. It has no other bound
	// in time, since a model is large and a line may be slow.
	maxSilence = time.Minute
	maxTries   = 20
	// partial ends the name of a file that is not yet whole.
	partial = ".partial"
)

// download gets one of a model's files. It goes on from what an earlier try or
// an earlier process has left, and tries again for as long as that gains anything.
func (h Hub) download(ctx context.Context, m Model, part, path string, progress func(done, total int64)) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	base, err := url.Parse(h.Endpoint)
	if err != nil || base.Scheme != "https" && (base.Scheme != "http" || !fetch.Loopback(base)) {
		return errors.New("HF_ENDPOINT must be an https URL, or an http one on this machine")
	}
	file, err := os.OpenFile(path+partial, os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	defer file.Close()
	t := transfer{url: base.JoinPath(m.Name, "resolve", m.Revision, part).String(), token: h.Token, file: file, progress: progress}
	if t.done, err = file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	for try := 1; ; try++ {
		before := t.done
		err = t.try(ctx)
		if err == nil || ctx.Err() != nil || t.done == before || try == maxTries {
			break
		}
	}
	if err != nil {
		err = fmt.Errorf("downloading %s from %s: %w", part, base.Host, err)
		if hint.Of(err) == "" {
			err = hint.Wrap(err, "pull again, which goes on from here; without a network, use PullOptions.From")
		}
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(path+partial, path)
}

// transfer is the download of one file.
type transfer struct {
	url, token  string
	file        *os.File
	done, total int64
	progress    func(done, total int64)
	silence     *time.Timer
}

func (t *transfer) try(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t.silence = time.AfterFunc(maxSilence, func() { cancel(errors.New("nothing came for a minute")) })
	defer t.silence.Stop()
	response, err := t.request(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := t.accept(response); err != nil {
		return err
	}
	t.total = t.done + response.ContentLength
	_, err = io.Copy(t, response.Body)
	return err
}

func (t *transfer) request(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url, nil)
	if err != nil {
		return nil, err
	}
	askForTheRest := func(r *http.Request) {
		r.Header.Set("Accept-Encoding", "identity")
		if t.done > 0 {
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.done))
		}
	}
	askForTheRest(request)
	if t.token != "" {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	// A hub sends large files from another origin, to which the client takes no header.
	client := fetch.Client()
	checkRedirect := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		defer askForTheRest(next)
		return checkRedirect(next, earlier)
	}
	response, err := client.Do(request)
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the URL of a redirect is signed
	}
	return response, err
}

// accept returns nil if the response's body is what the file lacks.
func (t *transfer) accept(response *http.Response) error {
	refusal := fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusOK:
		return t.startOver()
	case http.StatusPartialContent:
		if strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.done)) {
			return nil
		}
		return errors.Join(errors.New("the server sent another range than was asked for"), t.startOver())
	case http.StatusRequestedRangeNotSatisfiable:
		return errors.Join(refusal, t.startOver())
	case http.StatusUnauthorized, http.StatusForbidden:
		return hint.Wrap(refusal, "check the model's name; a private or gated one needs a valid token in HF_TOKEN")
	case http.StatusNotFound:
		return hint.Wrap(refusal, "check the model's name and revision; it must be published with %s", strings.Join(Parts[:], ", "))
	}
	return refusal
}

func (t *transfer) startOver() error {
	t.done = 0
	return t.file.Truncate(0)
}

func (t *transfer) Write(data []byte) (int, error) {
	if max(t.total, t.done+int64(len(data))) > store.MaxFileSize {
		return 0, hint.Wrap(fmt.Errorf("it is over the limit of %d GiB", store.MaxFileSize>>30), "choose a smaller model")
	}
	t.silence.Reset(maxSilence)
	n, err := t.file.WriteAt(data, t.done)
	t.done += int64(n)
	if t.done < t.total {
		t.progress(t.done, t.total)
	}
	return n, err
}
