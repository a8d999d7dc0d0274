package sign

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"slices"
	"time"

	"github.com/digitorus/pkcs7"
	"github.com/digitorus/timestamp"
)

const (
	// MaxStamp bounds the reply of a time-stamping authority.
	MaxStamp     = 256 << 10
	stampTimeout = 30 * time.Second
	maxRootsFile = 4 << 20
)

// Stamp has the RFC 3161 authority at a URL date data, of which it learns only the
// digest. It returns the authority's whole reply, as `openssl ts` reads it.
func Stamp(ctx context.Context, url string, data []byte) ([]byte, error) {
	nonce := new(big.Int).SetBytes([]byte(rand.Text()[:16]))
	query, err := timestamp.CreateRequest(bytes.NewReader(data), &timestamp.RequestOptions{Certificates: true, Nonce: nonce})
	if err != nil {
		return nil, err
	}
	reply, err := post(ctx, url, query)
	if err != nil {
		return nil, fmt.Errorf("asking for a time stamp: %w", err)
	}
	stamp, err := parseStamp(reply, data)
	if err == nil && (stamp.Nonce == nil || stamp.Nonce.Cmp(nonce) != 0) {
		err = errors.New("it answers another request")
	}
	if err != nil {
		return nil, fmt.Errorf("the time-stamping authority's reply: %w", err)
	}
	return reply, nil
}

func post(ctx context.Context, url string, query []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, stampTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(query))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/timestamp-query")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered with status %d", request.URL.Redacted(), response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, MaxStamp))
}

// parseStamp reads a reply that must be about data.
func parseStamp(reply, data []byte) (*timestamp.Timestamp, error) {
	stamp, err := timestamp.ParseResponse(reply)
	if err != nil {
		return nil, fmt.Errorf("it is not an RFC 3161 time stamp: %.120s", err.Error())
	}
	if sum := sha256.Sum256(data); stamp.HashAlgorithm != crypto.SHA256 || !bytes.Equal(stamp.HashedMessage, sum[:]) {
		return nil, errors.New("it dates something else")
	}
	return stamp, nil
}

// StampTime returns the time that a stamp of data gives, whoever made the stamp.
func StampTime(reply, data []byte) (time.Time, error) {
	stamp, err := parseStamp(reply, data)
	if err != nil {
		return time.Time{}, err
	}
	return stamp.Time, nil
}

// Authorities are the certificates that an auditor trusts to tell the time.
type Authorities struct{ roots *x509.CertPool }

// LoadAuthorities reads PEM files, each with authorities or their issuers.
func LoadAuthorities(paths []string) (Authorities, error) {
	roots := x509.NewCertPool()
	for _, path := range paths {
		text, err := ReadText(path, maxRootsFile)
		if err != nil {
			return Authorities{}, err
		}
		if !roots.AppendCertsFromPEM(text) {
			return Authorities{}, fmt.Errorf("%s holds no certificate in PEM form", path)
		}
	}
	return Authorities{roots}, nil
}

// Check returns when data existed, and the authority that says so. Its certificate
// must have been valid then, and need not be today.
func (a Authorities) Check(reply, data []byte) (at time.Time, authority string, err error) {
	stamp, err := parseStamp(reply, data)
	if err != nil {
		return at, "", err
	}
	token, err := pkcs7.Parse(stamp.RawToken)
	if err != nil {
		return at, "", err
	}
	// To package x509, a certificate that names no purpose is fit for all.
	signer := token.GetOnlySigner()
	if signer == nil || !slices.Contains(signer.ExtKeyUsage, x509.ExtKeyUsageTimeStamping) {
		return at, "", errors.New("it has no certificate for time stamping")
	}
	options := x509.VerifyOptions{
		Roots: a.roots, Intermediates: x509.NewCertPool(), CurrentTime: stamp.Time,
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping},
	}
	for _, certificate := range token.Certificates {
		options.Intermediates.AddCert(certificate)
	}
	if err := token.VerifyWithOpts(options); err != nil {
		return at, "", err
	}
	return stamp.Time, signer.Subject.String(), nil
}
