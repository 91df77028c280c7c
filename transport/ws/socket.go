package ws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/coder/websocket"
)

var (
	errHungUp       = errors.New("the peer hung up")
	errTextMessage  = errors.New("the peer sent a text message, not a binary one")
	errEmptyMessage = errors.New("the peer sent an empty message")
	errLargeMessage = fmt.Errorf("the peer sent a message of more than %d bytes", maxPayload)
)

// readStream reads the stream under a WebSocket. It hides io.EOF, which the library
// takes for the end of a message even when the rest of that message never came.
func readStream(r io.Reader, p []byte) (int, error) {
	n, err := r.Read(p)
	if errors.Is(err, io.EOF) {
		err = errHungUp
	}
	return n, err
}

// run moves packets between the queues and a socket until the connection has ended.
//
// Closing the stream under the socket is what bounds every wait. A context for each
// call would allocate, and the library's closing handshake heeds none.
func (c *conn) run(socket *websocket.Conn, stream io.Closer) {
	stop := context.AfterFunc(c.alive, func() { _ = stream.Close() })
	socket.SetReadLimit(-1) // readMessage has its own
	var reader sync.WaitGroup
	reader.Go(func() { c.read(socket) })

	status := c.write(socket)
	_ = socket.Close(status, "") // frees the socket even if the peer cannot be told
	reader.Wait()
	stop()
	c.finish()
}

// write sends until the connection is ending and nothing is left, and returns the closing status.
func (c *conn) write(socket *websocket.Conn) websocket.StatusCode {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		m := c.out.pop()
		if m == nil && !c.writing {
			if c.deadline != nil {
				return c.status
			}
			c.writable.Wait()
			continue
		}
		c.writing = true
		c.mu.Unlock()
		err := c.writeMessage(socket, m)
		c.mu.Lock()
		c.writing = false
		if err != nil {
			// The reader carries on: the peer's last words may still be unread.
			c.writeErr, c.out = ended(err), queue{}
		}
	}
}

// writeMessage waits until the socket has taken a message or, for nil, the rest of one that Send began.
func (c *conn) writeMessage(socket *websocket.Conn, m *message) error {
	if m == nil {
		return c.direct.finish()
	}
	defer m.free()
	return socket.Write(context.Background(), websocket.MessageBinary, m.data)
}

func (c *conn) read(socket *websocket.Conn) {
	for {
		m, err := readMessage(socket)
		switch {
		case err == nil:
			c.delivered.Add(int64(len(m.data) + frameHead))
			c.deliver(m)
			continue
		case errors.Is(err, errLargeMessage):
			c.fail(websocket.StatusMessageTooBig, err)
		case errors.Is(err, errTextMessage), errors.Is(err, errEmptyMessage):
			c.fail(websocket.StatusUnsupportedData, err)
		default:
			c.fail(websocket.StatusProtocolError, err)
		}
		return
	}
}

// deliver waits for room in the receive queue. After Close it discards instead, since
// closing a socket with bytes unread resets it, and the peer would lose our last packets.
func (c *conn) deliver(m *message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for !c.in.fits(len(m.data), maxReceiveBytes) {
		c.space.Wait()
	}
	if c.closed {
		m.free()
		return
	}
	c.in.push(m)
	c.sleeper.Wake()
}

// scratch holds a message whose size is not yet known, and one byte to show an excess.
type scratch [maxPayload + 1]byte

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func readMessage(socket *websocket.Conn) (*message, error) {
	kind, r, err := socket.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, errTextMessage
	}
	buf := scratchPool.Get().(*scratch)
	defer scratchPool.Put(buf)
	size := 0
	for err == nil && size < len(buf) {
		var n int
		n, err = r.Read(buf[size:])
		size += n
	}
	switch {
	case size > maxPayload:
		return nil, errLargeMessage
	case !errors.Is(err, io.EOF):
		return nil, err
	case size == 0:
		return nil, errEmptyMessage
	}
	return newArrival(buf[:size]), nil
}
