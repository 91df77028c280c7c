package replay

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/replay/internal/reel"
	"github.com/dunlin-net/dunlin/replay/internal/scene"
)

const (
	// A block ends after blockSpan of the game's time, or once it has blockSize bytes.
	blockSpan = time.Second
	blockSize = 1 << 20
)

// writer turns frames into a file. It follows them as a client would, so that keyframes cost the tick nothing,
// and so that it writes nothing that cannot be played. The first error sticks.
type writer struct {
	reel  reel.Writer
	scene *scene.Scene
	err   error

	block frameList
	// next is the first tick that is not whole. flushed and keyed are what it was at the last block and keyframe.
	next, flushed, keyed int64
	keyEvery             int64
	keyframes            int
}

func newWriter(to io.Writer, h header, f *wire.Format, first int64, keyframes time.Duration) *writer {
	w := &writer{
		reel: reel.Writer{To: to}, scene: scene.New(f, first, scene.MaxWeight),
		next: first, flushed: first, keyed: first, keyEvery: f.Ticks(keyframes),
	}
	var text []byte
	if text, w.err = json.Marshal(h); w.err == nil {
		w.err = w.reel.Write(reel.Header, first, text)
	}
	return w
}

// take writes all the frames of the ticks before next.
func (w *writer) take(frames frameList, next int64) {
	for len(frames) > 0 && w.err == nil {
		var frame []byte
		if frame, frames, w.err = frames.cut(); w.err == nil {
			w.frame(frame)
		}
	}
	w.next = next
}

func (w *writer) frame(frame []byte) {
	last := w.scene.Peek(frame).Last
	if w.err = w.scene.Apply(frame); w.err != nil {
		return
	}
	if w.next = w.scene.Tick; last {
		w.next++
	}
	w.block.add(frame)
	key := last && w.next-w.keyed >= w.keyEvery
	if key || len(w.block) >= blockSize || last && w.next-w.flushed >= w.scene.Format.Ticks(blockSpan) {
		w.flush(reel.Frames)
	}
	if !key || w.err != nil {
		return
	}
	if w.keyframes++; w.keyframes > reel.MaxKeyframes {
		w.err = fmt.Errorf("a file has room for %d keyframes", reel.MaxKeyframes)
		return
	}
	w.keyed = w.next
	w.scene.Keyframe((*keySink)(w))
	w.flush(reel.Keyframe)
}

// keySink is a writer as the wire.Sink of a keyframe.
type keySink writer

func (w *keySink) Write(frame []byte) {
	if w.block.add(frame); len(w.block) >= blockSize {
		(*writer)(w).flush(reel.Keyframe)
	}
}

// flush writes the frames that have gathered, if any, as a block.
func (w *writer) flush(kind reel.Kind) {
	if w.err == nil && len(w.block) > 0 {
		w.err, w.flushed = w.reel.Write(kind, w.next, w.block), w.next
	}
	w.block = w.block[:0]
}

// end marks the file as whole.
func (w *writer) end() {
	if w.flush(reel.Frames); w.err == nil {
		w.err = w.reel.Write(reel.End, w.next, nil)
	}
}
