package main

import (
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
)

type (
	bag struct {
		Slots  []uint8          `net:"len=5"`
		Prices map[string]uint8 `net:"len=2|3,max=200"`
		Coins  uint8
	}
	// olderBag lacks a field.
	olderBag struct {
		Coins uint8
		Slots []uint8 `net:"len=5"`
	}
)

// The parts of a schema with a bag and health.
const bagPart, healthPart = 0, 1

// draft is a frame or a parcel that is written by hand, as docs/reference/wire-frames.md gives them.
type draft struct{ bitio.Writer }

func newFrame(tick uint64) *draft { return new(draft).bits(0x72, 8).uint(tick, 16) }

func (d *draft) bits(value uint64, n int) *draft {
	d.Bits(value, n)
	return d
}

func (d *draft) uint(value uint64, order int) *draft {
	d.Uint(value, order)
	return d
}

func (d *draft) yes() *draft { return d.bits(1, 1) }
func (d *draft) no() *draft  { return d.bits(0, 1) }

func (d *draft) blob(data []byte) *draft {
	d.Blob(data)
	return d
}

// run starts one whose gaps are written by gap.
func (d *draft) run(run wire.Run, records uint64) *draft {
	return d.no().bits(uint64(run), 4).uint(records-1, 1).uint(0, 2)
}

func (d *draft) nudges(temper, records uint64) *draft {
	return d.yes().bits(temper, 2).uint(records-1, 1).uint(0, 2)
}

func (d *draft) gap(gap uint32) *draft { return d.bits(bitio.RiceCode(gap, 0)) }

func (d *draft) entry(part uint64, op wire.Op) *draft { return d.bits(part, 2).uint(uint64(op), 0) }

func (d *draft) parcelled(op wire.Op, offset int) *draft {
	return d.entry(bagPart, wire.Parcelled).uint(uint64(op), 0).uint(uint64(offset), 8)
}

// splice puts so many bits of data in the place of some others. The flag "more" must follow.
func (d *draft) splice(kept uint64, removed int, data uint64, size int) *draft {
	d.uint(kept, 6).uint(uint64(size), 4).Int(int64(removed-size), 0)
	return d.bits(data, size)
}

// bag has two slots and one price. Each of its lengths takes 4 bits.
func (d *draft) bag() *draft {
	return d.blob([]byte{7, 8}).uint(1, 3).blob([]byte("ab")).bits(30, 8).bits(5, 8)
}

// handmadeFrames have each way to enter, and each op in a frame and in a parcel.
func handmadeFrames() [][]byte {
	const threeItems = 0b0111
	value := new(draft).bag().Bytes()
	edit := new(draft).splice(0, 4, threeItems, 4).yes().splice(16, 0, 9, 8).no().Bytes()
	patch := new(draft).bits(0b100, 3).bits(77, 8).Bytes()

	first := newFrame(1).run(wire.Pieces, 2).gap(0).yes().blob(value[:3]).gap(0).no().blob(value[3:])
	first.run(wire.Templates, 1).gap(0).blob([]byte("t")).yes().yes().parcelled(wire.Set, 0).no()
	first.run(wire.Enters, 4)
	first.gap(5).no().no().no().uint(3, 7).uint(0, 0).bits(0, 2).bits(0b011, 3).uint(6, 0).uint(2, 0).no() // at rest
	first.gap(4).yes().uint(10, 0).uint(1, 0)
	first.gap(11).no().no().yes().uint(0, 6).uint(0, 0).bits(2, 2).yes().entry(bagPart, wire.Edit).splice(4, 8, 99, 8).no().no()
	first.gap(1).yes().entry(bagPart, wire.Drop).yes().entry(healthPart, wire.Set).bits(50, 8).no()

	second := newFrame(2).nudges(0, 2).gap(2).bits(1, 3).gap(2).gap(0).bits(4, 3).gap(5) // the second is a halt
	second.run(wire.Leaves, 1).gap(4).bits(3, 2).no().uint(1, 3).uint(2, 3)
	second.run(wire.Pieces, 2).gap(0).yes().blob(edit).gap(0).no().blob(patch)
	second.run(wire.Entries, 6)
	second.gap(3).parcelled(wire.Edit, 0)
	second.gap(0).parcelled(wire.Patch, len(edit))
	second.gap(2).entry(bagPart, wire.Edit).splice(44, 8, 31, 8).no()
	second.gap(0).entry(bagPart, wire.Patch).bits(0b001, 3).blob(nil)
	second.gap(0).entry(bagPart, wire.Edit).splice(12, 8, 'x', 8).no()
	second.gap(1).entry(bagPart, wire.Set).bag()

	third := newFrame(3).run(wire.Enters, 2)
	third.gap(9).yes().entry(bagPart, wire.Patch).bits(0b100, 3).bits(1, 8).no()
	third.gap(30).no().no().no().uint(4, 7).uint(0, 0).bits(2, 2).no()
	third.run(wire.Entries, 1).gap(4).entry(bagPart, wire.Conceal)
	return [][]byte{first.Bytes(), second.Bytes(), third.Bytes()}
}

// held returns what a client holds after some messages, by id, or nil if they are malformed.
func held[Bag any](types *schema.Schema, messages [][]byte) object {
	c := must(client.New(types, saying(messages), &client.Options{Logger: slog.New(slog.DiscardHandler)}))
	check(c.Update(time.Unix(0, 0)))
	if c.Update(time.Unix(0, 0)) != nil {
		return nil
	}
	o, entities := observer{Client: c}, object{}
	o.each(func(e ecs.Entity) {
		var x float64
		if at := ecs.Get[motion.Position](c.World(), e); at != nil {
			x = rounded(at.X)[0]
		}
		entities[fmt.Sprint(c.ID(e))] = []any{x, o.plain(ecs.Get[Bag](c.World(), e)), o.plain(ecs.Get[health](c.World(), e))}
	})
	return entities
}

// TestRecords writes what Go clients of three builds make of some frames, with each of their bits flipped in turn.
func TestRecords(t *testing.T) {
	healthType := schema.Component[health]().Named("Health")
	served := schema.Must(schema.Component[bag]().Named("Bag"), healthType)
	const welcome = "\x01" + `{"tickRate":20,"scale":10000,"bands":[{"moving":500,"resting":100,"velocity":[63,16,2]}],` +
		`"token":"AQEBAQEBAQEBAQEBAQEBAQ==","graceMs":30000,"maxCommand":2000}`
	opening := [][]byte{wire.AppendSchema(nil, must(wire.WithPose(codec.SetOf(served)))), []byte(welcome)}
	messages := slices.Concat(opening, handmadeFrames())

	want := object{"Slots": []any{uint8(7), uint8(8), uint8(9)}, "Coins": uint8(77)}
	older := schema.Must(schema.Component[olderBag]().Named("Bag"), healthType)
	if got := held[olderBag](older, messages); len(got) != 5 || !reflect.DeepEqual(got["5"].([]any)[1], want) {
		t.Fatalf("undamaged, the frames give %v", got)
	}

	var clients []object
	for _, build := range []struct {
		name  string
		types *schema.Schema
		held  func(*schema.Schema, [][]byte) object
	}{
		{"the server's types", served, held[bag]},
		{"a field less", older, held[olderBag]},
		{"a component less", schema.Must(healthType), held[bag]},
	} {
		var flips []any
		for index := len(opening); index < len(messages); index++ {
			for bit := 4; bit < 8*len(messages[index]); bit++ {
				flips = append(flips, []any{index, bit, build.held(build.types, flipped(messages, index, bit))})
			}
		}
		clients = append(clients, object{"name": build.name, "fingerprint": fingerprintOf(codec.SetOf(build.types)), "flips": flips})
	}
	golden(t, "records", object{"messages": messages, "clients": clients})
}
