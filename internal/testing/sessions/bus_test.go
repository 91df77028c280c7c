package sessions

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

// broker stands for NATS. While it is down, every message is lost.
type broker struct {
	down atomic.Bool

	mu    sync.Mutex
	buses []*bus
}

// bus implements trunk.Bus.
type bus struct {
	broker   *broker
	world    string
	subjects map[string]bool
	queue    []message
}

type message struct {
	data []byte
	sent time.Time
}

func (b *broker) open(world string) *bus {
	b.mu.Lock()
	defer b.mu.Unlock()
	opened := &bus{broker: b, world: world, subjects: map[string]bool{}}
	b.buses = append(b.buses, opened)
	return opened
}

func (b *bus) Publish(subject string, data []byte) {
	b.broker.mu.Lock()
	defer b.broker.mu.Unlock()
	for _, to := range b.broker.buses {
		if b.Connected() && to.world == b.world && to.subjects[subject] {
			to.queue = append(to.queue, message{slices.Clone(data), time.Now()})
		}
	}
}

func (b *bus) Receive() transport.Packet {
	b.broker.mu.Lock()
	defer b.broker.mu.Unlock()
	if len(b.queue) == 0 {
		return transport.Packet{}
	}
	m := b.queue[0]
	b.queue = b.queue[1:]
	return transport.Packet{Data: m.data, Waited: time.Since(m.sent)}
}

func (b *bus) setSubscribed(subject string, subscribed bool) {
	b.broker.mu.Lock()
	defer b.broker.mu.Unlock()
	b.subjects[subject] = subscribed
}

func (b *bus) Subscribe(subject string)   { b.setSubscribed(subject, true) }
func (b *bus) Unsubscribe(subject string) { b.setSubscribed(subject, false) }
func (b *bus) MaxPayload() int            { return 1 << 20 }
func (b *bus) Connected() bool            { return !b.broker.down.Load() }
func (b *bus) Close()                     {}

func (b *bus) Refused() bool { return false }
