package mirror

import (
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// BenchmarkApply applies frames that each have one kind of news about a hundred entities.
func BenchmarkApply(b *testing.B) {
	for name, news := range map[string]func(id uint32) []record{
		"corrections": func(id uint32) []record { return []record{shift(id, 0)} },
		"entries":     func(id uint32) []record { return []record{entry(id, patch(cargoPart, 1, cargo{Kind: 1}))} },
		"events":      func(id uint32) []record { return []record{fire(id, shot{})} },
		"enters": func(id uint32) []record {
			return []record{leave(id, wire.OutOfView), enter(id, restAt(1), set(orePart, cargo{Ore: 1}))}
		},
	} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, format)
			var records []record
			for id := uint32(10); id < 110; id++ {
				r.take(enter(id, restAt(0)))
				records = append(records, news(id)...)
			}
			steady := frame(r.tick, records...)
			for b.Loop() {
				if err := r.Apply(steady, 0); err != nil {
					b.Fatal(err)
				}
				r.Sweep(0)
			}
		})
	}
}
