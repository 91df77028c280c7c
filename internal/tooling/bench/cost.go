package bench

import (
	"errors"
	"runtime"
	"time"
	"weak"

	"github.com/dunlin-net/dunlin/dunlintest"
)

// meter adds up the processor time of one kind of work.
type meter struct {
	total, worst, last, wall time.Duration
	count                    int
	// threads is needed only for work that uses several.
	threads threads
}

func (m *meter) time(work func()) {
	m.threads.book()
	start, began := CPUTime(), time.Now()
	work()
	m.wall += time.Since(began)
	m.threads.book()
	spent := CPUTime() - start
	m.last = spent
	m.total, m.worst, m.count = m.total+spent, max(m.worst, spent), m.count+1
}

func (m *meter) meanMillis() float64 { return ratio(millis(m.total), m.count) }

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// ratio returns a / b, or 0 if there was nothing to count.
func ratio[A, B int | uint64 | float64](a A, b B) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

// memory reads the runtime's figures without allocating.
type memory struct{ stats runtime.MemStats }

func (m *memory) allocations() uint64 {
	runtime.ReadMemStats(&m.stats)
	return m.stats.Mallocs
}

// live returns the bytes that can be reached.
func (m *memory) live() int {
	runtime.GC()
	runtime.GC() // pools take two rounds to empty
	runtime.ReadMemStats(&m.stats)
	return int(m.stats.HeapAlloc)
}

// weigh takes a harness apart, and notes what each part gives back to the heap.
// The caller must keep no reference to it. play moves the game on by a tick, since a world
// that halts all at once needs more memory than a steady one.
func weigh(h *dunlintest.Harness, play func(), f *Figures) error {
	var heap memory
	clients, entities, world := len(h.Clients), h.Server.World().Len(), weak.Make(h.Server.World())
	h.Step, h.AfterFrame = nil, nil
	// The clients stay, and so keep their simulated connections out of the difference.
	for _, c := range h.Clients {
		c.Player = nil
	}
	play()
	err := h.Server.Step()
	withPlayers := heap.live()

	for _, p := range h.Server.Players() {
		p.Kick("the benchmark is over")
	}
	play()
	err = errors.Join(err, h.Server.Step())
	withGame := heap.live()
	for _, c := range h.Clients {
		c.Path.Cut()
		*c = dunlintest.Client{}
	}
	h.Clients = nil
	runtime.KeepAlive(play)
	withWorld := heap.live()

	err = errors.Join(err, h.Close())
	*h = dunlintest.Harness{}
	without := heap.live()
	// Workers take a moment to end.
	for tries := 0; world.Value() != nil; tries++ {
		if tries == 100 {
			return errors.New("the world's memory cannot be measured, since it outlives its server")
		}
		without = heap.live()
	}
	f.ServerBytesPerClient, f.ServerBytesPerEntity = ratio(withPlayers-withGame, clients), ratio(withWorld-without, entities)
	return err
}
