package wire

import (
	"maps"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/schema"
)

type (
	slot struct {
		Count int32
		Gems  []uint8 `net:"len=8"`
	}
	bag struct {
		Gold  int32
		Tiles []uint16 `net:"len=3000,max=999"`
		Slots []slot   `net:"len=200"`
		Marks [40]bool
		Names map[string]int32 `net:"len=200|8"`
		Nests map[int8]slot    `net:"len=200"`
	}
)

func bagFormat(t testing.TB) (f *Format, part int) {
	f, err := NewFormat(setOf(t, schema.Component[bag]()), 20, []float64{0.1})
	if err != nil {
		t.Fatal(err)
	}
	return f, slices.IndexFunc(f.Parts, func(p Part) bool { return p.Editable })
}

func (b *bag) encoded(f *Format, part int) bitio.Span {
	var w bitio.Writer
	for _, field := range f.Parts[part].Fields {
		field.Encode(&w, unsafe.Pointer(b), nil)
	}
	return w.Span(0)
}

func drawSlot(t *rapid.T) slot {
	return slot{rapid.Int32().Draw(t, "count"), rapid.SliceOfN(rapid.Uint8Range(0, 2), 0, 8).Draw(t, "gems")}
}

// editList sets, inserts, removes or moves one item.
func editList[T any](t *rapid.T, list []T, item T) []T {
	at := rapid.IntRange(0, len(list)).Draw(t, "at")
	switch how := rapid.IntRange(0, 3).Draw(t, "how"); {
	case how == 0 || at == len(list):
		return slices.Insert(list, at, item)
	case how == 1:
		list[at] = item
		return list
	case how == 2:
		list[0], list[at] = list[at], list[0]
		return list
	}
	return slices.Delete(list, at, at+1)
}

func editMap[K comparable, V any](t *rapid.T, m map[K]V, key K, value V) {
	if _, has := m[key]; has && rapid.Bool().Draw(t, "remove") {
		delete(m, key)
	} else {
		m[key] = value
	}
}

func (b *bag) edit(t *rapid.T) {
	switch rapid.IntRange(0, 5).Draw(t, "field") {
	case 0:
		b.Gold = rapid.Int32().Draw(t, "gold")
	case 1:
		b.Tiles = editList(t, b.Tiles, rapid.Uint16Range(0, 3).Draw(t, "tile"))
	case 2:
		b.Slots = editList(t, b.Slots, drawSlot(t))
	case 3:
		b.Marks[rapid.IntRange(0, 39).Draw(t, "mark")] = rapid.Bool().Draw(t, "on")
	case 4:
		editMap(t, b.Names, rapid.StringMatching("[aé]{0,3}").Draw(t, "name"), rapid.Int32().Draw(t, "score"))
	case 5:
		editMap(t, b.Nests, rapid.Int8Range(-5, 5).Draw(t, "nest"), drawSlot(t))
	}
}

func TestAnEntryLeadsFromAnyValueToAnyOther(t *testing.T) {
	f, part := bagFormat(t)
	ops := map[Op]int{}
	rapid.Check(t, func(t *rapid.T) {
		b := bag{Tiles: rapid.SliceOfN(rapid.Uint16Range(0, 3), 0, 300).Draw(t, "tiles"), Names: map[string]int32{}, Nests: map[int8]slot{}}
		var changes ChangeWriter
		for range 20 {
			before := b.encoded(f, part)
			for range rapid.IntRange(0, 8).Draw(t, "edits") {
				b.edit(t)
			}
			after := b.encoded(f, part)
			var entry, got bitio.Writer
			equal(t, changes.Write(&entry, f, part, before, after), !before.Equal(after))
			if before.Equal(after) {
				continue
			}
			r, skipper := RecordReader{Format: f}, RecordReader{Format: f}
			r.OpenEntry(entry.Span(0))
			r.Apply(before, &got)
			skipper.OpenEntry(entry.Span(0))
			skipper.SkipFields()
			if r.Err() != nil || r.Left() != 0 || skipper.Pos() != r.Pos() || !got.Span(0).Equal(after) {
				t.Fatalf("operation %d gives %x, want %x (error: %v)", r.Op, got.Bytes(), after.Data, r.Err())
			}
			if entry.Len() > after.Len()+16 {
				t.Fatalf("the entry takes %d bits, and the whole value %d", entry.Len(), after.Len())
			}
			ops[r.Op]++
		}
	})
	if ops[Edit] == 0 || ops[Patch] == 0 {
		t.Errorf("only the operations %v were tried", slices.Collect(maps.Keys(ops)))
	}
}

func TestEditsFarApartCostNothingForWhatLiesBetween(t *testing.T) {
	f, part := bagFormat(t)
	b := bag{Tiles: make([]uint16, 2000)}
	for i := range b.Tiles {
		b.Tiles[i] = uint16(i * i % 997)
	}
	before := b.encoded(f, part)
	b.Tiles = slices.Insert(slices.Delete(b.Tiles, 10, 13), 1500, 1, 2)
	b.Tiles[700]++
	var entry bitio.Writer
	if new(ChangeWriter).Write(&entry, f, part, before, b.encoded(f, part)); entry.Len() > 8*30 {
		t.Errorf("three edits take %d bits", entry.Len())
	}
}

// splice returns an entry that is an Edit of one splice.
func splice(f *Format, part, kept, removed int, inserted ...bool) bitio.Span {
	var w bitio.Writer
	f.WriteEntry(&w, part, Edit)
	w.Uint(uint64(kept), keptOrder)
	w.Uint(uint64(len(inserted)), insertedOrder)
	w.Int(int64(removed-len(inserted)), 0)
	for _, bit := range inserted {
		w.Bool(bit)
	}
	w.Bool(false)
	return w.Span(0)
}

func TestBadEditsAreRefused(t *testing.T) {
	f, part := bagFormat(t)
	value := new(bag).encoded(f, part)
	for _, c := range []struct {
		entry, before bitio.Span
		want          string
	}{
		{splice(f, part, value.Len(), 1), value, "past the end"},
		{splice(f, part, 1<<30, 0), value, "past the end"},
		{splice(f, part, 0, -1), value, "past the end"},
		{splice(f, part, value.Len(), 0, true), value, "bits after the last field"},
		{splice(f, part, 0, 0, true), bitio.Span{}, "the entity lacks"},
	} {
		r := RecordReader{Format: f}
		r.OpenEntry(c.entry)
		r.Apply(c.before, new(bitio.Writer))
		refused(t, r.Err(), c.want)
	}
}

// FuzzEdit checks that whatever an entry makes of a value can be taken apart and compared with the old one.
func FuzzEdit(f *testing.F) {
	format, part := bagFormat(f)
	b := bag{Tiles: make([]uint16, 50), Slots: []slot{{1, []uint8{2, 3}}, {}}, Names: map[string]int32{"a": 1, "b": 2}, Nests: map[int8]slot{3: {}}}
	before := b.encoded(format, part)
	b.Tiles[20], b.Names["c"], b.Slots[0].Gems = 9, 3, nil
	var seed bitio.Writer
	new(ChangeWriter).Write(&seed, format, part, before, b.encoded(format, part))
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, entry []byte) {
		var after, again, back bitio.Writer
		r := RecordReader{Format: format}
		if !r.OpenEntry(bitio.Span{Data: entry, To: 8 * len(entry)}) || r.Part != part || r.Op != Set && r.Op != Patch && r.Op != Edit {
			return
		}
		if r.Apply(before, &after); r.Err() != nil || !new(ChangeWriter).Write(&again, format, part, before, after.Span(0)) {
			return
		}
		r.OpenEntry(again.Span(0))
		if r.Apply(before, &back); r.Err() != nil || !back.Span(0).Equal(after.Span(0)) {
			t.Fatalf("%x became %x (error: %v)", after.Bytes(), back.Bytes(), r.Err())
		}
	})
}
