package ws

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

var emptyPage = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

// handshake returns the headers with which a page opens a WebSocket.
func handshake(origin string) http.Header {
	return http.Header{
		"Origin":                {origin},
		"Connection":            {"Upgrade"},
		"Upgrade":               {"websocket"},
		"Sec-Websocket-Version": {"13"},
		"Sec-Websocket-Key":     {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
}

// expectStatus sends a GET to an address under another name. A refusal must say how to allow the name.
func expectStatus(t *testing.T, want int, addr, host string, header http.Header) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, "http://"+addr, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	request.Header = header
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != want {
		t.Errorf("%s with the headers %v gets status %d, want %d", host, header, response.StatusCode, want)
		return
	}
	if want != http.StatusForbidden {
		return
	}
	body, _ := io.ReadAll(response.Body)
	if !strings.Contains(string(body), "Options.Hosts") {
		t.Errorf("the refusal is %q", body)
	}
}

func TestAForeignHostIsRefused(t *testing.T) {
	var log strings.Builder
	_, addr := listen(t, &Options{Page: emptyPage, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	expectStatus(t, 403, addr, "other.example:8080", handshake("http://other.example:8080"))
	expectStatus(t, 403, addr, "other.example", handshake("https://other.example"))
	expectStatus(t, 403, addr, "other.example:8080", http.Header{})
	expectStatus(t, 101, addr, "localhost:8080", handshake("http://localhost:8080"))
	expectStatus(t, 200, addr, "localhost:8080", http.Header{})
	if got := log.String(); !strings.Contains(got, "--allow-host") || !strings.Contains(got, "host=other.example") {
		t.Errorf("the log has %q", got)
	}

	sockets := NewHandler(&Options{Logger: slog.New(slog.DiscardHandler)})
	defer func() { _ = sockets.Close() }()
	site := httptest.NewServer(sockets)
	defer site.Close()
	expectStatus(t, 403, site.Listener.Addr().String(), "other.example", handshake("http://other.example"))
}

func TestAProxyOnLoopback(t *testing.T) {
	_, addr := listen(t, &Options{
		Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		Origins: []string{"play.example.com"},
		Page:    emptyPage,
		Logger:  slog.New(slog.DiscardHandler),
	})
	forwarded := func(header http.Header) http.Header {
		header.Set("X-Forwarded-For", "192.0.2.1")
		return header
	}
	expectStatus(t, 200, addr, "play.example.com", forwarded(http.Header{}))
	expectStatus(t, 101, addr, "game.example.com", forwarded(handshake("https://play.example.com")))
	expectStatus(t, 101, addr, "game.example.com", forwarded(handshake("https://game.example.com")))
	expectStatus(t, 101, addr, "game.example.com", forwarded(handshake("")))

	// A browser on this machine has the proxy's address, and a script can add the proxy's header.
	expectStatus(t, 403, addr, "other.example", forwarded(http.Header{}))
	expectStatus(t, 403, addr, "other.example", forwarded(handshake("http://other.example")))
	expectStatus(t, 403, addr, "other.example", handshake("https://other.example"))
}

func TestAllowedHostsHoldForTheHandlersInside(t *testing.T) {
	_, addr := listen(t, &Options{Hosts: []string{"play.example.com"}, Page: AllowHosts(emptyPage)})
	expectStatus(t, 200, addr, "play.example.com", http.Header{})
	expectStatus(t, 101, addr, "play.example.com", handshake("http://play.example.com"))

	sockets := NewHandler(nil)
	defer func() { _ = sockets.Close() }()
	site := httptest.NewServer(AllowHosts(sockets, "play.example.com"))
	defer site.Close()
	addr = site.Listener.Addr().String()
	expectStatus(t, 101, addr, "play.example.com", handshake("http://play.example.com"))
	expectStatus(t, 403, addr, "other.example", handshake("http://other.example"))
}

func TestAHostPatternAtFaultIsNamed(t *testing.T) {
	_, err := Listen(":0", &Options{Hosts: []string{"[a"}})
	wantError(t, err, `host "[a"`)

	answer := httptest.NewRecorder()
	AllowHosts(emptyPage, "[a").ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
	if answer.Code != http.StatusInternalServerError || !strings.Contains(answer.Body.String(), `host "[a"`) {
		t.Errorf("the answer is %d, %q", answer.Code, answer.Body)
	}
}
