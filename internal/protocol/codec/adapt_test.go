package codec

import (
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// The conversions themselves are checked against an oracle, in internal/testing/evolve.

type (
	myLoot struct {
		Count  uint8   `net:"was=N"`
		Mood   uint8   `net:"enum=calm|angry"`
		Stance string  `net:"enum=hold|roam,default=roam"`
		Speed  float32 `net:"min=0,max=9,step=0.5"`
		Label  string  `net:"len=4"`
		Slots  [3]item
		Owners map[uint8][]int8 `net:"len=5|2"`
	}
	theirLoot struct {
		Owners map[int16][2]float64 `net:"len=9"`
		Extra  map[string]bool      `net:"len=3|3"`
		Slots  []padded             `net:"len=5"`
		Label  string               `net:"enum=short|rather long"`
		Speed  int64
		Mood   string  `net:"enum=afraid|angry"`
		N      float64 `net:"angle"`
	}
)

func TestAServersLengthsCannotMakeAValueHuge(t *testing.T) {
	type wide struct {
		V []struct {
			A     bool
			Local [1000]byte `net:"-"`
		} `net:"len=10"`
	}
	type long struct {
		V []struct{ A bool } `net:"len=1000000"`
	}
	_, err := mustSet(t, mustDeclare[wide](t, "T")).Adapt(mustSet(t, mustDeclare[long](t, "T")), nil)
	if err == nil || !strings.Contains(err.Error(), "MiB on the client") {
		t.Errorf("got the error %v", err)
	}
}

// FuzzAdapt takes any description for the server's. What then decodes must skip alike, and go back in a form that the server takes.
func FuzzAdapt(f *testing.F) {
	own, theirs := mustSet(f, mustDeclare[myLoot](f, "T")), mustDeclare[theirLoot](f, "T")
	value := theirLoot{map[int16][2]float64{-1: {1, 2}, 7: {300, 0.5}}, map[string]bool{"a": true}, make([]padded, 5), "rather long", 1 << 40, "afraid", 3}
	var seed bitio.Writer
	for _, field := range theirs.Fields {
		field.Encode(&seed, unsafe.Pointer(&value), testRefs{})
	}
	f.Add(mustSet(f, theirs).Describe(), seed.Bytes())
	f.Add(own.Describe(), []byte{1, 2, 3, 4, 5, 6, 7, 8, 9})
	f.Fuzz(func(t *testing.T, description, in []byte) {
		server, err := Parse(description)
		if err != nil {
			return
		}
		adapted, err := own.Adapt(server, func(string) {})
		if err != nil {
			return
		}
		index, known := adapted.Of(reflect.TypeFor[myLoot]())
		if !known {
			return
		}
		var v myLoot
		r := reader(in)
		for i, field := range adapted.Types[index].Fields {
			from, skipper := r.Pos(), *r
			if field.Decode(r, unsafe.Pointer(&v), testRefs{}); r.Err() != nil {
				return
			}
			sent := server.Types[index].Fields[i]
			if sent.Skip(&skipper); skipper.Pos() != r.Pos() {
				t.Fatalf("%s: Decode read to bit %d, and Skip to %d", field.Name, r.Pos(), skipper.Pos())
			}
			new(Differ).Items(field, bitio.Span{}, r.Span(from), []uint32{1}, func(c ItemChange) {
				if c.Op != ItemAdded {
					t.Fatalf("%s: from nothing, an item has %+v", field.Name, c)
				}
			})
			w, _ := encode(field, &v)
			back := reader(w.Bytes())
			if sent.Skip(back); back.Err() != nil || back.Pos() != w.Len() {
				t.Fatalf("%s: the server reads %d of %d bits (error: %v)", field.Name, back.Pos(), w.Len(), back.Err())
			}
		}
	})
}

func TestWhatAWiderRangeOrKeyLoses(t *testing.T) {
	for _, c := range []struct {
		client, server reflect.Type
		want           string
	}{
		{holder[uint16]("max=100"), holder[uint16]("max=127"), ""},
		{holder[uint16]("max=100"), holder[uint16]("max=128"), "cannot hold is clamped"},
		{holder[uint16]("max=200"), holder[uint16]("max=255"), ""},
		{holder[uint16]("max=200"), holder[int16]("min=-1,max=200"), "cannot hold is clamped"},
		{holder[int16]("min=-1,max=200"), holder[int16](""), ""},
		{holder[float32]("min=0,max=1,step=1"), holder[float64]("min=-9,max=9,step=1"), ""},
		{holder[map[uint8]bool]("len=3"), holder[map[uint16]bool]("len=3"), "whose key does not fit is left out"},
	} {
		setOf := func(goType reflect.Type) *Set {
			typ, err := Declare("T", Component, goType)
			if err != nil {
				t.Fatal(err)
			}
			return mustSet(t, typ)
		}
		d := setOf(c.client).Differences(setOf(c.server))[0]
		if (d.Effect == Lossy) != (c.want != "") || !strings.HasSuffix(d.Text, c.want) {
			t.Errorf("%v against %v: effect %d, %s", c.client, c.server, d.Effect, d)
		}
	}
}
