// Package protocol1 turns what a replay of version 1 holds into today's forms.
//
// Its frames are of protocol 1, which has no handles: a record names its entity by network id. Those ids
// were small, so each can be its entity's handle too, and only an enter needs more said.
package protocol1

import (
	"bytes"
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Description returns that of a schema, whose references were all coded in the order 12 without saying so.
// A name cannot hold the text that is replaced, since its quotes would be escaped.
func Description(old []byte) []byte {
	return bytes.ReplaceAll(old, []byte(`"type":"entity"`), []byte(`"type":"entity","bits":12`))
}

// Frames translates those of one format. It is not safe to share.
type Frames struct {
	records wire.RecordReader
	out     bitio.Writer
}

// NewFrames returns a translator.
func NewFrames(f *wire.Format) *Frames { return &Frames{records: wire.RecordReader{Format: f}} }

// Translate returns a frame in today's form, valid until the next call. It follows one of a tick, in a stream with an origin.
func (f *Frames) Translate(frame []byte, previous int64, origin wire.Origin) ([]byte, error) {
	r := &f.records
	r.Origin = origin
	r.Sheet.Side = 1 // the frame may go on with an overview, whose first sheet had the side
	r.Open(frame, previous)
	f.out.Reset()
	copied, end := 0, r.Pos()
	for r.FrameReader.Next() {
		if r.Run == wire.Enters {
			if r.Subject == 0 || r.Subject > wire.MaxHandle {
				return nil, fmt.Errorf("an entity enters as %d, outside 1 to %d", r.Subject, wire.MaxHandle)
			}
			f.out.Append(r.Span(copied))
			copied = r.Pos()
			wire.WriteHandle(&f.out, r.Subject, false)
			r.ReadEntering(false)
		} else if r.ReadBody() && r.Run == wire.Events {
			r.SkipFields()
		}
		for r.NextEntry() {
			r.SkipFields()
		}
		end = r.Pos()
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	f.out.Append(bitio.Span{Data: frame, From: copied, To: end})
	return f.out.Bytes(), nil
}
