package reel

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// File is an open file, and what the heads of its blocks say. It is not safe to share.
type File struct {
	Version int
	// Header is the data of the first block.
	Header []byte
	// Starts are where reading can begin, in order: after the header, and before each keyframe.
	Starts []Place
	// Next is the first tick that the file does not have whole.
	Next int64
	// Ended says that it has the block that a writer ends with.
	Ended bool
	// Size is in bytes, and Bytes is what the blocks of each kind take of it.
	Size  int64
	Bytes map[Kind]int64

	from io.ReaderAt
	// end is where the last whole block ends.
	end     int64
	stored  []byte
	decoder *zstd.Decoder
}

// MaxKeyframes bounds the index.
const MaxKeyframes = 1 << 21

var (
	errForeign = errors.New("not a Dunlin replay")
	errNothing = errors.New("cut short inside its header, so there is nothing to play")
)

// Open reads a file's header, and the head of each block. It calls damaged for each stretch that it has to pass over.
func Open(from io.ReaderAt, size int64, damaged func(*Fault)) (*File, error) {
	f := &File{Size: size, from: from, end: size, Bytes: map[Kind]int64{}}
	if err := f.checkPreamble(); err != nil {
		return nil, err
	}
	b, err := f.At(Place{offset: int64(preamble)})
	if err == nil {
		f.Header, err = f.Data(b, nil)
	}
	if errors.Is(err, io.EOF) {
		return nil, errNothing
	} else if err != nil {
		return nil, fmt.Errorf("its header is %w", err)
	}
	f.Starts, f.Bytes[Header] = []Place{b.After}, b.After.offset
	last := f.scan(b.After, damaged)
	f.Next, f.end = last.Next, last.offset
	return f, nil
}

func (f *File) checkPreamble() error {
	b := make([]byte, min(int64(preamble), f.end))
	if err := f.read(b, 0); err != nil {
		return err
	}
	switch {
	case !strings.HasPrefix(magic, string(b[:min(len(b), len(magic))])):
		return errForeign
	case len(b) < preamble:
		return errNothing
	}
	if f.Version = int(le.Uint16(b[len(magic):])); f.Version < 1 || f.Version > Version {
		return fmt.Errorf("a replay of version %d, but this program reads only versions 1 to %d", f.Version, Version)
	}
	return nil
}

// scan returns the place after the last whole block.
func (f *File) scan(at Place, damaged func(*Fault)) (last Place) {
	// key is where a keyframe begins. It counts once another kind of block shows that all of it is there.
	var key Place
	previous, window := Header, make([]byte, 4096)
	for last = at; !f.Ended; {
		b, err := f.At(at)
		if fault, ok := errors.AsType[*Fault](err); ok {
			damaged(fault)
			if at, ok = f.search(at, window); ok {
				// A keyframe that is found here may have lost its beginning.
				key, previous = Place{}, Keyframe
				continue
			}
		}
		if err != nil {
			return last
		}
		switch {
		case b.Kind == Keyframe && previous != Keyframe:
			key = at
		case b.Kind != Keyframe && key != Place{}:
			if len(f.Starts) > MaxKeyframes {
				damaged(at.Fault(fmt.Errorf("more than %d keyframes", MaxKeyframes)))
				return last
			}
			f.Starts, key = append(f.Starts, key), Place{}
		}
		f.Bytes[b.Kind] += b.After.offset - at.offset
		at, last, previous, f.Ended = b.After, b.After, b.Kind, b.Kind == End
	}
	if last.offset < f.end {
		damaged(last.Fault(fmt.Errorf("%d bytes follow the end", f.end-last.offset)))
	}
	return last
}

// search finds the first sound head, at or after a place, that can follow it.
func (f *File) search(from Place, window []byte) (Place, bool) {
	for offset := from.offset; offset+headSize <= f.end; offset += int64(len(window) - headSize + 1) {
		b := window[:min(int64(len(window)), f.end-offset)]
		if f.read(b, offset) != nil {
			continue
		}
		for i := 0; ; i++ {
			n := bytes.Index(b[i:], []byte(marker))
			if i += n; n < 0 || i+headSize > len(b) {
				break
			}
			if h, ok := parseHead(b[i:]); ok && h.kind != Header && h.number > from.number && h.next >= from.Next {
				return Place{h.next, offset + int64(i), h.number}, true
			}
		}
	}
	return Place{}, false
}
