package ws

import "encoding/binary"

const (
	maskedFlag = 0x80
	maskSize   = 4
)

// cutPlainFrame takes a whole message in one binary frame off the front of what a client has sent, and unmasks
// it in place. That is all that clients send as a rule. For anything else the message is nil, and nothing is changed.
func cutPlainFrame(sent []byte) (message, rest []byte) {
	if len(sent) < 2+maskSize || sent[0] != finalBinaryFrame || sent[1]&maskedFlag == 0 {
		return nil, sent
	}
	size, body := int(sent[1]&^maskedFlag), sent[2:]
	switch {
	case size > twoByteLength:
		return nil, sent
	case size == twoByteLength:
		size, body = int(binary.BigEndian.Uint16(body)), body[2:]
	}
	if size == 0 || len(body) < maskSize+size {
		return nil, sent
	}
	message = body[maskSize : maskSize+size]
	for i := range message {
		message[i] ^= body[i%maskSize]
	}
	return message, body[maskSize+size:]
}

// readPlain delivers plain frames itself, since the library's locks cost half as much again as the read.
// It returns once something else has come, with that in p. The library reads all from there on.
func (s *serverStream) readPlain(p []byte) (int, error) {
	for {
		n, err := readStream(s.Conn, p)
		message, rest := cutPlainFrame(p[:n])
		for ; message != nil; message, rest = cutPlainFrame(rest) {
			s.conn.deliver(newArrival(message))
		}
		if len(rest) > 0 || err != nil {
			s.plain = false
			return copy(p, rest), err
		}
	}
}
