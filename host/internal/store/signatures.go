package store

import (
	"os"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/sign"
)

// AddSignature keeps an envelope beside the runs, durably, and returns its path.
func (s *Store) AddSignature(envelope *sign.Envelope) (string, error) {
	path := s.path(signaturesDir, envelope.FileName())
	return path, failed("storing the signature", s.place(path, envelope.Bytes()))
}

func (s *Store) place(path string, data []byte) error {
	if err := s.Create(); err != nil {
		return err
	}
	temp, err := s.work.Temp()
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if err := disk.WriteFile(temp, data); err != nil {
		return err
	}
	if err := s.syncer.Sync(temp); err != nil {
		return err
	}
	if err := disk.Replace(temp, path); err != nil {
		return err
	}
	return s.syncer.Sync(s.path(signaturesDir))
}

// Signatures returns the envelopes kept here, in order, unreadable ones included.
func (s *Store) Signatures() ([]*sign.Envelope, error) {
	dir := s.path(signaturesDir)
	entries, err := disk.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var envelopes []*sign.Envelope
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, sign.Suffix) {
			continue
		}
		path := s.path(signaturesDir, name)
		if text, err := ReadFile(folder(dir), name, sign.MaxSize); err != nil {
			envelopes = append(envelopes, &sign.Envelope{Name: path, Err: err})
		} else {
			envelopes = append(envelopes, sign.Parse(path, text))
		}
	}
	slices.SortFunc(envelopes, func(a, b *sign.Envelope) int { return strings.Compare(a.Name, b.Name) })
	return envelopes, nil
}
