package ws

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
)

// hijacker gets hold of the stream that the library takes over.
type hijacker struct {
	http.ResponseWriter
	stream *serverStream
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	// Gin holds the status line back until it is told otherwise.
	if w, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		w.WriteHeaderNow()
	}
	stream, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.stream.Conn = stream
	h.stream.plain = buffers.Reader.Buffered() == 0
	if direct := newDirectWriter(stream); direct != nil {
		h.stream.conn.direct = direct
		buffers.Writer.Reset(direct) // Hijack has flushed it
	}
	return h.stream, buffers, nil
}

const (
	// frameHead is the most that a message in one frame takes besides its bytes.
	frameHead = 14
	// So many bytes a second may be no part of a message. The burst leaves room for one that is still arriving.
	chaffRate, chaffBurst = 1 << 10, 2 * maxPayload
)

var errChaff = errors.New("the peer sent too many pings or empty frames")

// serverStream meters what is read and never delivered, which no limit further up would see.
type serverStream struct {
	net.Conn
	began time.Time
	conn  *conn
	chaff bucket.Bucket
	// plain says that the library has yet to be given a byte.
	plain bool
}

func (s *serverStream) Read(p []byte) (int, error) {
	if s.plain {
		n, err := s.readPlain(p)
		s.chaff.Add(float64(n))
		return n, err
	}
	s.chaff.Add(-float64(s.conn.delivered.Swap(0)))
	// One that is ending has a deadline, and reads on so that the peer can hear why.
	if s.chaff.Level(time.Since(s.began), chaffRate) > chaffBurst && !s.conn.ending() {
		return 0, errChaff
	}
	n, err := readStream(s.Conn, p)
	s.chaff.Add(float64(n))
	return n, err
}
