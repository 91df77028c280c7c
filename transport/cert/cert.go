// Package cert serves a TLS certificate from files, and takes up its renewals without a restart.
//
// Give the result of [FromFiles] to ws.Options.TLS. It suits the files that an ACME client such as
// certbot keeps up to date. docs/reference/transports.md is the manual.
package cert

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// checkInterval is how often handshakes may have the files read.
const checkInterval = time.Second

// FromFiles returns a configuration for ws.Options.TLS that presents the certificate chain
// and the key in two PEM files. New connections get a renewal within a second of its being
// whole. If a renewal is half written, has expired or does not match its key, as while only
// one file has been replaced, the old certificate stays and the fault is logged once.
// A nil log means slog.Default.
func FromFiles(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	f := &files{certFile: certFile, keyFile: keyFile, log: cmp.Or(log, slog.Default()), checked: time.Now()}
	if _, err := f.load(f.checked); err != nil {
		return nil, fmt.Errorf("cert: %s with %s: %w", certFile, keyFile, err)
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.at(time.Now()), nil }}, nil
}

type files struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	chain   []byte // the text that current came from
	checked time.Time
	fault   string // the last one logged
}

func (f *files) at(now time.Time) *tls.Certificate {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.checked) < checkInterval {
		return f.current
	}
	f.checked = now
	renewed, err := f.load(now)
	switch {
	case err == nil:
		f.fault = ""
	case err.Error() != f.fault:
		f.fault = err.Error()
		f.log.Warn("keeping the old certificate", "file", f.certFile, "error", err, "expires", f.current.Leaf.NotAfter)
	}
	if renewed {
		f.log.Info("renewed the certificate", "file", f.certFile, "expires", f.current.Leaf.NotAfter)
	}
	return f.current
}

// load compares contents, since a renewal may keep a file's time and size, or only swap a link.
func (f *files) load(now time.Time) (renewed bool, err error) {
	chain, err := os.ReadFile(f.certFile)
	if err != nil {
		return false, err
	}
	key, err := os.ReadFile(f.keyFile)
	if err != nil {
		return false, err
	}
	if cutShort(chain) {
		return false, errors.New("the certificate file is cut short")
	}
	pair, err := tls.X509KeyPair(chain, key)
	switch {
	case err != nil:
		return false, err
	case now.After(pair.Leaf.NotAfter):
		return false, fmt.Errorf("the certificate expired on %s", pair.Leaf.NotAfter.Format(time.DateOnly))
	case bytes.Equal(chain, f.chain):
		return false, nil
	}
	f.current, f.chain = &pair, chain
	return true, nil
}

// cutShort finds a chain that ends within a certificate, which package tls would take without it.
func cutShort(chain []byte) bool {
	for block := new(pem.Block); block != nil; {
		block, chain = pem.Decode(chain)
	}
	return bytes.Contains(append([]byte("\n"), chain...), []byte("\n-"))
}
