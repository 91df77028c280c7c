package web_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/ws"
	"github.com/dunlin-net/dunlin/web"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func listen(t *testing.T, page http.Handler) *ws.Listener {
	l := must(web.Listen(":0", page, nil))
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func get(l *ws.Listener, path string) (*http.Response, string) {
	response := must(http.Get("http://" + l.Addr().String() + path))
	defer func() { _ = response.Body.Close() }()
	return response, string(must(io.ReadAll(response.Body)))
}

func TestOnePortServesThePageTheBundlesAndTheGame(t *testing.T) {
	l := listen(t, http.FileServerFS(fstest.MapFS{"index.html": {Data: []byte("a page")}}))
	if !strings.HasPrefix(l.Addr().String(), "127.0.0.1:") {
		t.Errorf("with no host it listens on %v", l.Addr())
	}
	if _, body := get(l, "/"); body != "a page" {
		t.Errorf("the page is %q", body)
	}
	for _, name := range []string{"dunlin.js", "dunlin-represent.js", "dunlin-three.js", "three.js"} {
		response, body := get(l, "/dunlin/"+name)
		if body != string(must(os.ReadFile("bundle/"+name))) || !response.Uncompressed ||
			!strings.HasPrefix(response.Header.Get("Content-Type"), "text/javascript") {
			t.Errorf("%s came as %d bytes with %v", name, len(body), response.Header)
		}
		if !strings.HasPrefix(body, "// Code generated") || !strings.Contains(body, "Permission is hereby granted") {
			t.Errorf("%s lacks its banner or its licence", name)
		}
	}

	client := ws.Dialer(l.Addr().String(), nil).Dial()
	defer client.Close()
	for deadline := time.Now().Add(time.Minute); ; runtime.Gosched() {
		if c := must(l.Accept()); c != nil {
			c.Close()
			break
		}
		if _, err := client.Receive(); err != nil || time.Now().After(deadline) {
			t.Fatal("the WebSocket was not accepted:", err)
		}
	}
	if err := l.Close(); err != nil {
		t.Error(err)
	}
	if _, err := l.Accept(); !errors.Is(err, transport.ErrClosed) {
		t.Errorf("after Close, Accept gives %v", err)
	}
}

func TestWhatIsNotThereIsNotFound(t *testing.T) {
	l := listen(t, nil)
	for _, path := range []string{"/", "/dunlin/", "/dunlin/web.go", "/three.js"} {
		if response, _ := get(l, path); response.StatusCode != http.StatusNotFound {
			t.Errorf("%s gives %s", path, response.Status)
		}
	}
}

func TestABundleIsSentOnceAndCompressedOnlyOnRequest(t *testing.T) {
	ask := func(header, value string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/any/where/dunlin.js", nil)
		r.Header.Set(header, value)
		web.Bundles().ServeHTTP(w, r)
		return w
	}
	first := ask("Accept-Encoding", "br, gzip;q=0")
	if !strings.HasPrefix(first.Body.String(), "// Code generated") {
		t.Errorf("it is not plain: %v", first.Header())
	}
	if again := ask("If-None-Match", first.Header().Get("ETag")); again.Code != http.StatusNotModified {
		t.Errorf("asking again gives status %d", again.Code)
	}
}

func TestListenNamesWhatIsWrong(t *testing.T) {
	taken := listen(t, nil).Addr().String()
	for want, c := range map[string]struct {
		addr    string
		options *ws.Options
	}{
		"HOST:PORT": {"8080", nil}, taken: {taken, nil}, `origin "["`: {":0", &ws.Options{Origins: []string{"["}}},
	} {
		if _, err := web.Listen(c.addr, nil, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestASiteRefusesAForeignHost(t *testing.T) {
	site := httptest.NewServer(web.Site(http.FileServerFS(fstest.MapFS{"index.html": {}})))
	defer site.Close()
	request := must(http.NewRequest(http.MethodGet, site.URL, nil))
	request.Host = "other.example"
	response := must(site.Client().Do(request))
	check(response.Body.Close())
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("the status is %d", response.StatusCode)
	}
}
