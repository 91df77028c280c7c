package ws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"github.com/dunlin-net/dunlin/transport"
)

// A client asks for the server's offer with a query parameter, and the first packet answers.
// Unlike a request of its own, that costs nothing and cannot fail where there is no offer.
const (
	offerParameter = "dunlin-offer"
	offerMagic     = 'O'
)

// answer tells a client that asks for it what the server offers, and reports whether
// that was anything. If so the client goes elsewhere, or comes back without asking.
func (h *Handler) answer(c *conn, r *http.Request) (offered bool) {
	if !r.URL.Query().Has(offerParameter) {
		return false
	}
	packet := []byte{offerMagic}
	if h.offer != nil {
		packet = append(packet, h.offer()...)
	}
	_ = c.Send(packet) // a failure is the connection's end, which its owner sees
	return len(packet) > 1
}

// Answer is what a server said to Ask. It has either an Offer or a Conn.
type Answer struct {
	// Address is the server's HOST:PORT.
	Address string
	// Offer is what the server's Options.Offer returned, unless that was nothing.
	Offer []byte
	// Conn is an open connection, to a server that has nothing better.
	Conn transport.Conn
}

// Ask connects as Dialer does, to learn whether the server offers another transport. It
// blocks until the answer or the end of ctx. It is for that transport's dialer, not for games.
func Ask(ctx context.Context, url string, o *DialOptions) (Answer, error) {
	d := Dialer(url, o).(*dialer)
	if d.err != nil {
		return Answer{}, d.err
	}
	d.url.RawQuery = strings.TrimPrefix(d.url.RawQuery+"&"+offerParameter, "&")
	socket, stream, err := d.connect(ctx)
	var offer []byte
	if err == nil {
		offer, err = readOffer(ctx, socket, stream)
	}
	if err != nil {
		return Answer{}, fmt.Errorf("cannot connect to %s: %w", d.url.Host, err)
	}
	c := newConn(d.url.Host, d.options.FlushTimeout)
	c.connected = true
	go c.run(socket, stream)

	usual := "80"
	if d.url.Scheme == "wss" || d.url.Scheme == "https" {
		usual = "443"
	}
	address := net.JoinHostPort(d.url.Hostname(), cmp.Or(d.url.Port(), usual))
	if len(offer) == 0 {
		return Answer{Address: address, Conn: c}, nil
	}
	c.Close()
	return Answer{Address: address, Offer: offer}, nil
}

func readOffer(ctx context.Context, socket *websocket.Conn, stream io.Closer) ([]byte, error) {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	m, err := readMessage(socket)
	switch {
	case ctx.Err() != nil:
		err = errors.New("the server did not say what it offers")
	case err == nil && m.data[0] != offerMagic:
		err = errors.New("the server is not one of Dunlin's")
	case err == nil:
		defer m.free()
		return slices.Clone(m.data[1:]), nil
	}
	_ = socket.CloseNow()
	return nil, err
}
