package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// lastFrames are the latest frames of a tick that held only shared records. Clients who
// watch the same crowd are served one after another, and mostly get the very same bytes.
type lastFrames struct {
	key     framesKey
	records []uint64
	data    []byte
	ends    []int
}

// framesKey is all that decides such frames, besides their records.
type framesKey struct {
	store          *page.Store
	tick, previous int64
	complete       bool
}

// Write implements wire.Sink.
func (l *lastFrames) Write(message []byte) {
	l.data = append(l.data, message...)
	l.ends = append(l.ends, len(l.data))
}

// writeShared is writeFrames for a client that gets nothing but shared records.
func (u *Updater) writeShared(out wire.Sink, complete bool) {
	l := &u.last
	key := framesKey{u.store, u.store.Tick, u.bubble.stream.tick, complete}
	if l.key != key || !slices.Equal(l.records, u.records.words) {
		l.key = key
		l.records = append(l.records[:0], u.records.words...)
		l.data = l.data[:0]
		l.ends = l.ends[:0]
		u.writeFrames(l, complete)
	}
	from := 0
	for _, end := range l.ends {
		out.Write(l.data[from:end])
		from = end
	}
}
