package client

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/lod"
)

// outbox is what the game has asked to send.
type outbox struct {
	writer      bitio.Writer
	count       uint64
	unconfirmed unconfirmed
	// early are the commands that wait for the welcome, since they must go in the server's schema.
	early      []earlyCommand
	earlyBytes int
	// oversized says, by number, why those were not sent that have turned out too large.
	oversized map[uint64]string
	// Only the latest camera matters, so it waits for the end of the frame.
	camera, sentCamera wire.Camera
	cameraDue, looked  bool
	nextCamera         time.Duration
}

// earlyCommand is encoded in the client's own schema.
type earlyCommand struct {
	typ    *codec.Type
	fields []byte
}

// maxBacklog is how many bytes of commands may wait for the server.
const maxBacklog = 4 << 20

// ErrBacklog means that a command or an input was not taken, because too many are waiting.
var ErrBacklog = errors.New("client: too many commands or inputs are waiting for the server")

// Send queues a command, which reaches the server's handler once and in order, also
// across a lost connection. It returns the command's number, which a Refusal refers to.
//
// Send returns an error, and sends nothing, if a value is outside its declared range, if the command
// is over the server's size limit, or if more than 4 MiB would be waiting ([ErrBacklog]).
//
// Commands wait until the server has welcomed the client, since they are sent in the server's
// schema. A waiting command that then turns out too large gets a Refusal.
func Send[T any](c *Client, command T) (uint64, error) {
	typ, err := wire.TypeOf(c.types, reflect.TypeFor[T](), codec.Command)
	if err != nil {
		return 0, fmt.Errorf("client: %w", err)
	}
	return c.send(typ, unsafe.Pointer(&command))
}

func (c *Client) send(typ int, command unsafe.Pointer) (uint64, error) {
	if c.session.ended != nil {
		return 0, c.session.ended
	}
	t := c.types.Types[typ]
	for _, f := range t.Fields {
		if err := f.Check(command); err != nil {
			return 0, fmt.Errorf("client: %w", err)
		}
	}
	o := &c.outbox
	if c.welcome == nil {
		fields := c.inputs.values.Encode(t, command, nil)
		if o.earlyBytes+len(fields) >= maxBacklog {
			return 0, ErrBacklog
		}
		o.early = append(o.early, earlyCommand{t, slices.Clone(fields)})
		o.earlyBytes += 1 + len(fields)
	} else {
		message := c.encodeCommand(t, command)
		if err := c.checkSize(t, message); err != nil {
			return 0, fmt.Errorf("client: %w", err)
		}
		if max(c.session.link.Backlog(), o.unconfirmed.bytes)+len(message) > maxBacklog {
			return 0, ErrBacklog
		}
		c.writeCommand(message)
	}
	o.count++
	return o.count, nil
}

// encodeCommand returns the message for a command of one of the client's types, valid until the next call.
func (c *Client) encodeCommand(t *codec.Type, command unsafe.Pointer) []byte {
	w := &c.outbox.writer
	w.Reset()
	if typ, known := c.served.Of(t.Go); known {
		wire.AppendCommand(w, c.served, typ, command, c.mirror)
	} else {
		wire.AppendUnknownCommand(w, c.served, t.Name)
	}
	return w.Bytes()
}

func (c *Client) checkSize(t *codec.Type, message []byte) error {
	if len(message) > c.welcome.MaxCommand {
		return fmt.Errorf("this %s takes %d bytes, and the server's limit is %d", t.Name, len(message), c.welcome.MaxCommand)
	}
	return nil
}

func (c *Client) writeCommand(message []byte) {
	c.session.link.Write(message)
	c.outbox.unconfirmed.add(message)
}

// releaseCommands sends those that have waited for the welcome.
func (c *Client) releaseCommands() {
	o := &c.outbox
	o.oversized = map[uint64]string{}
	for i, early := range o.early {
		message := c.encodeCommand(early.typ, c.decodeOwn(early.typ, early.fields))
		if err := c.checkSize(early.typ, message); err != nil {
			// It has a number already, so one that the server must refuse takes its turn.
			o.oversized[uint64(i+1)] = err.Error()
			o.writer.Reset()
			wire.AppendUnknownCommand(&o.writer, c.served, "")
			message = o.writer.Bytes()
		}
		c.writeCommand(message)
	}
	o.early = nil
}

// decodeOwn returns a new value from what the client has encoded in its own schema, before it held any entity.
func (c *Client) decodeOwn(t *codec.Type, fields []byte) unsafe.Pointer {
	value := reflect.New(t.Go).UnsafePointer()
	_ = c.inputs.values.Decode(t, fields, value, nil) // only an own encoding can fail, and then the rest stays zero
	return value
}

// Refusal says that the server did not carry out a command. It is a plain value.
type Refusal struct {
	// Command is the number that Send returned.
	Command uint64
	// Text is the server's reason.
	Text string
}

// OnRefusal adds a function that is called for each command that the server refuses.
func (c *Client) OnRefusal(f func(Refusal)) { c.hooks.refusal = append(c.hooks.refusal, f) }

// Camera is where a client would like to look. Its fields mean what those of a server.View do. It is a plain value.
type Camera struct {
	Center, Half       geom.Vec2
	Radius, Resolution float64
}

// Look moves the views that the server lets roam, as far as it allows. It is cheap enough to call on every frame.
func (c *Client) Look(at Camera) error {
	camera := wire.Camera{Area: lod.Area{Center: at.Center, Half: at.Half, Radius: at.Radius}, Resolution: at.Resolution}
	if err := camera.Check(); err != nil {
		return fmt.Errorf("client: %w", err)
	}
	o := &c.outbox
	o.camera, o.cameraDue = camera, !o.looked || camera != o.sentCamera
	return nil
}

// flush sends the camera, at most ten times a second.
func (o *outbox) flush(s *session, now time.Duration) {
	if o.cameraDue && now >= o.nextCamera && (s.greeted || !o.looked) {
		s.buffer = o.camera.Append(s.buffer[:0])
		s.link.Write(s.buffer)
		o.sentCamera, o.cameraDue, o.looked, o.nextCamera = o.camera, false, true, now+100*time.Millisecond
	}
}
