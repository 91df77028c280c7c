package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/transport/webtransport"
)

const standing = "t,id,x,y\n0,a,1,2\n1000,a,1,2\n"

func TestWatchUsesTheTransportThatItIsTold(t *testing.T) {
	plainServer, plain := play(t, standing)
	defer plainServer.interrupt()
	bothServer, both := play(t, standing, "--webtransport")
	defer bothServer.interrupt()
	for _, c := range []struct{ address, transport, failure string }{
		{both, "auto", ""}, {both, "websocket", ""}, {both, "webtransport", ""},
		{plain, "auto", ""}, {plain, "webtransport", "does not offer WebTransport"}, {plain, "pigeon", "--transport"},
	} {
		status, stdout, stderr := dunlin(t, "watch", c.address, "--for", "100ms", "--transport", c.transport)
		if worked := status == cli.Done && strings.Contains(stdout, ",a,"); worked != (c.failure == "") || !strings.Contains(stderr, c.failure) {
			t.Errorf("%+v: status %d, output %.40q, error %q", c, status, stdout, stderr)
		}
	}
}

func TestOneCertificateServesBothTransports(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	der, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	must(t, err)
	chain := writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})))
	key := writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	serve := []string{"play", writeFile(t, standing), "--listen", ":0", "--webtransport", "--cert", chain}
	for want, rest := range map[string][]string{"--key": nil, chain: {"--key", chain}} {
		if status, _, stderr := dunlin(t, append(serve, rest...)...); status == cli.Done || !strings.Contains(stderr, want) {
			t.Errorf("with %v: status %d, error %q", rest, status, stderr)
		}
	}

	p := start(t, append(serve, "--key", key)...)
	defer p.interrupt()
	p.line(p.out)
	_, url, _ := strings.Cut(p.line(p.log), " is at ")
	options := &webtransport.DialOptions{Required: true}
	options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
	options.TLS.RootCAs.AddCert(issuer.Certificate())
	c := webtransport.Dialer(url, options).Dial()
	defer c.Close()
	transporttest.Network{}.Until(t, "a connection to "+url, func() bool {
		_, err := c.Receive()
		must(t, err)
		return c.Info().Remote != ""
	})
}
