package page

import (
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

func TestAChangeIsFoundAcrossTheWrapOfItsTick(t *testing.T) {
	s := &Store{Format: &wire.Format{Parts: []wire.Part{{MaxBits: 8}}}}
	for _, at := range []int64{10, 1<<32 - 1, 1 << 32, 5<<32 - 3} {
		row := s.NewRow(0)
		s.Tick = at
		s.SetData(&row, bitio.Span{Data: []byte{7}, To: 8})
		s.Tick += 5
		if !s.ChangedSince(&row, at-5) || !s.ChangedSince(&row, at) || s.ChangedSince(&row, at+1) {
			t.Errorf("a change at tick %d is placed elsewhere", at)
		}
	}
}
