package cert

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// issue returns a certificate that is known by the DNS name in it, and its key.
func issue(t *testing.T, name string, life time.Duration) (chain, key []byte) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(life)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ = x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func put(t *testing.T, path string, text []byte) {
	t.Helper()
	err := os.RemoveAll(path)
	if text != nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
		old, oldKey := issue(t, "old", time.Hour)
		renewed, renewedKey := issue(t, "new", time.Hour)
		expired, expiredKey := issue(t, "expired", -time.Hour)
		var log bytes.Buffer

		if _, err := FromFiles(certFile, keyFile, nil); err == nil || !strings.Contains(err.Error(), certFile) {
			t.Errorf("without files, error = %v", err)
		}
		put(t, certFile, old)
		put(t, keyFile, oldKey)
		config, err := FromFiles(certFile, keyFile, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			chain, key     []byte
			serves, logged string
		}{
			{old, oldKey, "old", ""},
			{renewed[:100], oldKey, "old", "cut short"},
			{renewed, oldKey, "old", "does not match"},
			{renewed, nil, "old", "key.pem"},
			{slices.Concat(renewed, old[:200]), renewedKey, "old", "cut short"},
			{expired, expiredKey, "old", "expired"},
			{slices.Concat(renewed, old), renewedKey, "new", "renewed"},
			{[]byte{}, renewedKey, "new", "PEM"},
		} {
			put(t, certFile, step.chain)
			put(t, keyFile, step.key)
			log.Reset()
			for range 3 {
				<-time.After(checkInterval)
				if c, err := config.GetCertificate(nil); err != nil || c.Leaf.DNSNames[0] != step.serves {
					t.Fatalf("%q: serving %v, error %v; want %s", step.logged, c.Leaf.DNSNames, err, step.serves)
				}
			}
			if got := log.String(); !strings.Contains(got, step.logged) || strings.Count(got, "\n") != min(len(step.logged), 1) {
				t.Errorf("logged %q, want one line with %q", got, step.logged)
			}
		}
	})
}
