package webtransport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// A browser takes a certificate by its hash only if it is ECDSA, has an extension, and
// is valid for two weeks at most. Ours serve for one term, and allow for wrong clocks.
const (
	term = 5 * 24 * time.Hour
	skew = 4 * 24 * time.Hour
)

// madeCertificates signs its own certificates, for a server that has none. It is safe to share.
type madeCertificates struct {
	mu     sync.Mutex
	byTerm map[int64]*tls.Certificate
}

// at returns the certificate to present at a time, and the one after it.
func (m *madeCertificates) at(now time.Time) (pair [2]*tls.Certificate, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byTerm == nil {
		m.byTerm = map[int64]*tls.Certificate{}
	}
	current := now.UnixNano() / int64(term)
	maps.DeleteFunc(m.byTerm, func(n int64, _ *tls.Certificate) bool { return n < current })
	for i := range pair {
		n := current + int64(i)
		if m.byTerm[n] == nil {
			if m.byTerm[n], err = makeCertificate(time.Unix(0, n*int64(term))); err != nil {
				return pair, fmt.Errorf("webtransport: making a certificate: %w", err)
			}
		}
		pair[i] = m.byTerm[n]
	}
	return pair, nil
}

// hashes covers the next certificate too, for a client that connects just as the term ends.
func (m *madeCertificates) hashes(now time.Time) (hashes []byte, err error) {
	pair, err := m.at(now)
	if err != nil {
		return nil, err
	}
	for _, c := range pair {
		hash := sha256.Sum256(c.Certificate[0])
		hashes = append(hashes, hash[:]...)
	}
	return hashes, nil
}

func (m *madeCertificates) config() *tls.Config {
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := m.at(time.Now())
		return pair[0], err
	}}
}

func makeCertificate(start time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Dunlin"}, NotBefore: start.Add(-skew), NotAfter: start.Add(term + skew),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}

// pinnedTo returns a client's configuration that trusts the certificates with these hashes, and no others.
func pinnedTo(hashes []byte) *tls.Config {
	return &tls.Config{
		InsecureSkipVerify: true, // the hash stands in for an authority
		VerifyConnection: func(s tls.ConnectionState) error {
			presented := sha256.Sum256(s.PeerCertificates[0].Raw)
			for hash := range slices.Chunk(hashes, sha256.Size) {
				if slices.Equal(hash, presented[:]) {
					return nil
				}
			}
			return errors.New("the certificate is not the one that the server offered")
		},
	}
}
