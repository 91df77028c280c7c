package page_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

func TestRowsKeepTheirValuesAsEntitiesComeAndGo(t *testing.T) {
	const count = 20
	s := emptyStore(count)
	s.Templates = append(s.Templates, page.Template{Rows: []page.Row{s.NewRow(1), s.NewRow(3)}})
	random := rand.New(rand.NewPCG(1, 1))
	// want holds the bytes of each part of each entity. They are empty if it lacks the part.
	var want [count + 1][4][]byte
	for range 4000 {
		id := 1 + random.Uint32N(count)
		part := random.IntN(len(partBits))
		switch random.IntN(8) {
		case 0:
			s.Destroy(id)
			nextTick(s)
			s.Add(id, id, random.IntN(2))
			clear(want[id][:])
		case 1:
			s.SetGone(s.Row(&s.Entities[id], part))
			want[id][part] = nil
		default:
			data := bytes.Repeat([]byte{byte(random.Uint32())}, 1+random.IntN(partBits[part]/8))
			row := s.Row(&s.Entities[id], part)
			s.SetData(row, bitio.Span{Data: data, To: 8 * len(data)})
			s.Trim(row)
			want[id][part] = data
		}
		for id, parts := range want {
			expectRows(t, s, uint32(id), parts)
		}
	}
	// Without reuse, the 500 entities that came and went would take about 100 kB.
	if room := s.RowRoom(); room > count*400 {
		t.Errorf("%d entities take %d bytes", count, room)
	}
}

func expectRows(t *testing.T, s *page.Store, id uint32, parts [4][]byte) {
	rows := s.Rows(&s.Entities[id])
	for part, want := range parts {
		var got []byte
		bits := 0
		if i, found := page.FindRow(rows, part); found && !rows[i].Gone() {
			value := s.Data(&rows[i])
			bits = value.Len()
			got = value.Data[:bits/8]
		}
		if !bytes.Equal(got, want) || bits != 8*len(want) {
			t.Fatalf("part %d of id %d is %x, of %d bits, want %x", part, id, got, bits, want)
		}
	}
}
