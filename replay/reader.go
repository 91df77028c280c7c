package replay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/replay/internal/protocol1"
	"github.com/dunlin-net/dunlin/replay/internal/reel"
	"github.com/dunlin-net/dunlin/replay/internal/scene"
)

// Damage is a place where a file cannot be read. Playing goes on from the next keyframe. It is a plain value.
type Damage struct {
	// Offset is in bytes, and Time from the start of the replay.
	Offset int64
	Time   time.Duration
	Cause  string
}

// String says where and what.
func (d Damage) String() string {
	return fmt.Sprintf("damaged at byte %d, %.2f s in: %s", d.Offset, d.Time.Seconds(), d.Cause)
}

// maxDamage is how many places are listed.
const maxDamage = 100

// reader brings a scene to any tick of a file.
type reader struct {
	file   *reel.File
	header header
	format *wire.Format
	// first and last are the ticks that the file spans.
	first, last int64
	limit       int
	faults      []*reel.Fault
	// observe, if set, sees each frame of the stream before it is applied.
	observe func(frame []byte)
	// translator is nil if the frames are of today's protocol.
	translator *protocol1.Frames

	scene *scene.Scene
	// block is the latest that was read, and frames what is left of it in data.
	block  reel.Block
	frames frameList
	data   []byte
	// stuck says that nothing can be read after the scene.
	stuck bool
}

func openFile(path string) (*reader, *os.File, error) {
	// Opening a pipe could wait for ever.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	r, err := newReader(file, info.Size(), scene.MaxWeight)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, file, nil
}

// newReader returns one that is before the first tick. limit is that of its scenes.
func newReader(from io.ReaderAt, size int64, limit int) (r *reader, err error) {
	r = &reader{limit: limit}
	if r.file, err = reel.Open(from, size, func(f *reel.Fault) { r.note(f) }); err != nil {
		return nil, err
	}
	if r.header, r.format, err = parseHeader(r.file.Header, r.file.Version); err != nil {
		return nil, fmt.Errorf("its header: %w", err)
	}
	if r.file.Next > r.format.LastTick() {
		return nil, fmt.Errorf("it claims to reach tick %d, beyond any server's time", r.file.Next)
	}
	if r.file.Version == 1 {
		r.translator = protocol1.NewFrames(r.format)
	}
	r.first = r.file.Starts[0].Next
	r.last = max(r.first, r.file.Next-1)
	r.start(0)
	return r, nil
}

func (r *reader) note(err error) {
	f, ok := errors.AsType[*reel.Fault](err)
	if ok && len(r.faults) < maxDamage && !slices.ContainsFunc(r.faults, func(old *reel.Fault) bool { return old.Offset == f.Offset }) {
		r.faults = append(r.faults, f)
	}
}

// damage returns what has been found so far, in the order of finding.
func (r *reader) damage() (all []Damage) {
	for _, f := range r.faults {
		all = append(all, Damage{f.Offset, r.format.Time(f.Tick - r.first), f.Cause.Error()})
	}
	return all
}

// startsBy returns how many of the file's starts come before a tick.
func (r *reader) startsBy(tick int64) int {
	return sort.Search(len(r.file.Starts), func(i int) bool { return r.file.Starts[i].Next > tick })
}

// seek replaces the scene with that of a tick, and returns as advance does. Only that tick's events are kept.
func (r *reader) seek(tick int64) (reached int64) {
	for i := r.startsBy(tick) - 1; !r.start(i); {
		i--
	}
	r.scene.KeepEvents = false
	reached = r.advance(tick - 1)
	r.scene.KeepEvents = true
	return r.advance(max(tick, reached))
}

// start goes to one of the file's starts, and reports whether it could. The first never fails.
func (r *reader) start(i int) bool {
	s, at, err := r.load(i)
	if r.note(err); err == nil {
		s.KeepEvents = r.scene != nil && r.scene.KeepEvents
		r.scene, r.block, r.frames, r.stuck = s, reel.Block{After: at}, nil, false
	}
	return err == nil
}

// load returns the scene at one of the file's starts, and where the stream goes on.
func (r *reader) load(i int) (*scene.Scene, reel.Place, error) {
	at := r.file.Starts[i]
	if i == 0 {
		return scene.New(r.format, r.first, r.limit), at, nil
	}
	s := scene.New(r.format, max(at.Next-1, r.first), r.limit)
	for data := []byte(nil); ; {
		b, err := r.file.At(at)
		if err != nil || b.Kind != reel.Keyframe {
			return s, at, err
		}
		if data, err = r.file.Data(b, data); err != nil {
			return nil, at, err
		}
		for frames := frameList(data); len(frames) > 0; {
			var frame []byte
			if frame, frames, err = frames.cut(); err == nil {
				err = r.apply(s, frame, nil)
			}
			if err != nil {
				return nil, at, at.Fault(err)
			}
		}
		at = b.After
	}
}

// advance applies the frames up to a tick, and returns the tick that the scene then stands for.
// That is a later one if damage had to be passed over, and an earlier one if nothing follows the damage.
func (r *reader) advance(tick int64) (reached int64) {
	for !r.stuck {
		err := r.read(tick)
		if err == nil {
			return tick
		}
		r.note(err)
		r.stuck = true
		for i := r.startsBy(r.block.Before.Next); i < len(r.file.Starts) && r.stuck; i++ {
			if r.start(i) {
				tick = max(tick, r.file.Starts[i].Next-1)
			}
		}
	}
	return min(tick, max(r.block.Before.Next-1, r.first))
}

// read is advance up to the first fault, which is then in the block that follows r.block.Before.
func (r *reader) read(tick int64) error {
	for {
		for len(r.frames) > 0 {
			frame, rest, err := r.frames.cut()
			if err == nil {
				if next := r.tickOf(frame); next > r.block.After.Next {
					err = wire.ErrTick
				} else if next > tick {
					return nil
				} else {
					err = r.apply(r.scene, frame, r.observe)
				}
			}
			if err != nil {
				return r.block.Before.Fault(err)
			}
			r.frames = rest
		}
		if r.block.After.Next > tick {
			return nil
		}
		if err := r.nextBlock(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// tickOf returns the tick of the file's next frame.
func (r *reader) tickOf(frame []byte) int64 {
	if r.translator != nil {
		return protocol1.Tick(frame, r.scene.Tick)
	}
	return r.scene.Peek(frame).Tick
}

// apply gives a scene one of the file's frames, once observe has seen it, if that is not nil.
func (r *reader) apply(s *scene.Scene, frame []byte, observe func(frame []byte)) (err error) {
	if r.translator != nil {
		if frame, err = r.translator.Translate(frame, s.Tick, s.Origin()); err != nil {
			return fmt.Errorf("frame after tick %d: %w", s.Tick, err)
		}
	}
	if observe != nil {
		observe(frame)
	}
	return s.Apply(frame)
}

func (r *reader) nextBlock() error {
	r.block.Before = r.block.After
	b, err := r.file.At(r.block.After)
	if err != nil {
		return err
	}
	if r.block = b; b.Kind == reel.Frames {
		r.data, err = r.file.Data(b, r.data)
		r.frames = r.data
	}
	return err
}
