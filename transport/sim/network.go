// Package sim is a simulated network that delays, loses, duplicates and reorders packets.
//
// It runs on a virtual clock and starts no goroutine, so a seed replays a run exactly.
// Each direction of each connection draws its own random numbers: the order in which
// connections are served, and the goroutines that serve them, make no difference.
//
// One direction holds at most 1,024 packets or 1 MiB, in flight or unread. Past that,
// a reliable connection gives transport.ErrFull and an unreliable one loses packets.
// Send and Receive allocate only when a connection holds more than it ever has.
package sim

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

var (
	errListenerClosed = fmt.Errorf("sim: listener: %w", transport.ErrClosed)
	errRefused        = fmt.Errorf("sim: the server is not listening: %w", transport.ErrClosed)
	errDown           = fmt.Errorf("sim: the path is down: %w", transport.ErrClosed)
	errCut            = fmt.Errorf("sim: the path was cut: %w", transport.ErrClosed)
	errPeerClosed     = fmt.Errorf("%w by the peer", transport.ErrClosed)
)

// Network is a clock and the paths to one server, whose transport.Listener it is.
// It is safe to share. A run repeats if the clock stands still while others use it.
type Network struct {
	seed  uint64
	now   atomic.Int64
	paths atomic.Int64

	mu      sync.Mutex // taken before any Path's, and never to send or receive
	pending []*session // in the order that Accept hands them out
	closed  bool
}

// New returns a network at time zero whose every chance event follows from seed.
func New(seed uint64) *Network { return &Network{seed: seed} }

// Now returns the virtual time.
func (n *Network) Now() time.Duration { return time.Duration(n.now.Load()) }

// Advance moves the clock forward. It panics if d is negative.
func (n *Network) Advance(d time.Duration) {
	if d < 0 {
		panic(fmt.Sprintf("sim: cannot advance by %v", d))
	}
	n.now.Add(int64(d))
}

// Path adds one client's route to the server. Paths draw their random numbers by the
// order in which they were added. It panics if a field of l is out of range.
func (n *Network) Path(l Link) *Path {
	l.mustBeValid()
	return &Path{net: n, index: int(n.paths.Add(1)), ways: [2]way{{link: l}, {link: l}}}
}

// Accept returns the next connection, or nil. A dial takes its link's Latency to
// arrive; those that arrive together come in the order of their paths.
func (n *Network) Accept() (transport.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, errListenerClosed
	}
	for i := 0; i < len(n.pending) && n.pending[i].arrives <= n.Now(); {
		s := n.pending[i]
		s.path.mu.Lock()
		failed, stalled := s.failed, s.path.stalled
		s.path.mu.Unlock()
		if stalled && !failed {
			i++
			continue
		}
		n.pending = slices.Delete(n.pending, i, i+1)
		if !failed {
			return &s.server, nil
		}
	}
	return nil, nil
}

// Close refuses the connections that were not yet accepted, and all later ones.
func (n *Network) Close() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	for _, s := range n.pending {
		s.refuse()
	}
	n.pending = nil
	return nil
}

func (n *Network) offer(s *session) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		s.refuse()
		return
	}
	i, _ := slices.BinarySearchFunc(n.pending, s, func(a, b *session) int {
		return cmp.Or(cmp.Compare(a.arrives, b.arrives), a.path.index-b.path.index, a.index-b.index)
	})
	n.pending = slices.Insert(n.pending, i, s)
}
