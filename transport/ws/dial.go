package ws

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/dunlin-net/dunlin/transport"
)

const defaultDialTimeout = 10 * time.Second

// DialOptions configures a client. A nil *DialOptions gives the defaults. It is copied on use.
type DialOptions struct {
	// TLS configures wss:// connections. Nil trusts the system's authorities.
	TLS *tls.Config
	// Header is added to the opening request.
	Header http.Header
	// Timeout is how long connecting may take. Zero means ten seconds.
	Timeout time.Duration
	// FlushTimeout is how long a closed connection tries to deliver what is queued.
	// Zero means two seconds.
	FlushTimeout time.Duration
}

type dialer struct {
	options DialOptions
	url     *url.URL
	err     error // if there is no url
}

// Dialer returns a dialer, safe to share, for a server at HOST:PORT or at a ws://,
// wss://, http:// or https:// URL. No host means loopback. It honours the usual proxy
// variables and follows no redirect. If the address is at fault, Receive says so.
func Dialer(url string, o *DialOptions) transport.Dialer {
	d := &dialer{}
	if o != nil {
		d.options = *o
	}
	d.options.TLS, d.options.Header = d.options.TLS.Clone(), d.options.Header.Clone()
	d.options.Timeout = orDefault(d.options.Timeout, defaultDialTimeout)
	if d.url, d.err = parseURL(url); d.err != nil {
		d.err = fmt.Errorf("bad server address: %w; want HOST:PORT, or a ws:// or wss:// URL", d.err)
	}
	return d
}

// parseURL keeps the whole address out of its errors, since it may hold a secret.
func parseURL(address string) (*url.URL, error) {
	bare := !strings.Contains(address, "://")
	if bare {
		address = "ws://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, withoutURL(err)
	}
	switch {
	case u.Scheme != "ws" && u.Scheme != "wss" && u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("unknown scheme %q", u.Scheme)
	case u.Hostname() == "" && u.Port() == "":
		return nil, errors.New("no host")
	case bare && u.Port() == "":
		return nil, fmt.Errorf("%q has no port", u.Host)
	case u.Hostname() == "":
		u.Host = net.JoinHostPort(loopback, u.Port())
	}
	return u, nil
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

func (d *dialer) Dial() transport.Conn {
	if d.err != nil {
		c := newConn("", 0)
		c.fail(websocket.StatusAbnormalClosure, d.err)
		c.finish()
		return c
	}
	c := newConn(d.url.Host, d.options.FlushTimeout)
	go func() {
		socket, stream, err := d.connect(c.alive)
		if err != nil {
			c.fail(websocket.StatusAbnormalClosure, fmt.Errorf("cannot connect to %s: %w", d.url.Host, err))
			c.finish()
			return
		}
		c.mu.Lock()
		c.connected = true
		c.mu.Unlock()
		c.run(socket, stream)
	}()
	return c
}

func (d *dialer) connect(ctx context.Context) (*websocket.Conn, io.Closer, error) {
	ctx, cancel := context.WithTimeout(ctx, d.options.Timeout)
	defer cancel()
	u := &upgrader{http: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: d.options.TLS}}
	defer u.http.CloseIdleConnections() // also stops a dial that the request has given up on
	socket, response, err := websocket.Dial(ctx, d.url.String(), &websocket.DialOptions{
		HTTPHeader: d.options.Header,
		HTTPClient: &http.Client{
			Transport:     u,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	})
	switch {
	case err == nil:
		return socket, u.stream, nil
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		return nil, nil, refusal(response)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, nil, fmt.Errorf("no answer within %v", d.options.Timeout)
	default:
		return nil, nil, withoutURL(err)
	}
}

// refusal describes an answer that is not an upgrade, with the server's reason if it gave one.
func refusal(r *http.Response) error {
	text := fmt.Sprintf("the answer was HTTP %d %s, not a WebSocket", r.StatusCode, http.StatusText(r.StatusCode))
	if strings.HasPrefix(r.Header.Get("Content-Type"), "text/plain") {
		if body, _ := io.ReadAll(io.LimitReader(r.Body, 200)); len(body) > 0 {
			text += fmt.Sprintf(": %q", strings.TrimSpace(string(body)))
		}
	}
	return errors.New(text)
}

// upgrader gets hold of the stream that the library takes over.
type upgrader struct {
	http   *http.Transport
	stream io.ReadWriteCloser
}

func (u *upgrader) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := u.http.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if stream, ok := response.Body.(io.ReadWriteCloser); ok {
		u.stream, response.Body = stream, clientStream{stream}
	}
	return response, nil
}

type clientStream struct{ io.ReadWriteCloser }

func (s clientStream) Read(p []byte) (int, error) { return readStream(s.ReadWriteCloser, p) }
