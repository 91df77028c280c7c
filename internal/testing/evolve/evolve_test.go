package evolve_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/testing/evolve"
)

func setOf(t *testing.T, b evolve.Build) *codec.Set {
	t.Helper()
	typ, err := codec.Declare("Thing", codec.Event, b.Go)
	if err != nil {
		t.Fatalf("%v: %v", b.Go, err)
	}
	set, err := codec.NewSet(typ)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestEveryValueArrivesAsTheManualSays(t *testing.T) {
	clamps := 0
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 19))
		older, newer := evolve.Pair(random)
		clamps += exchange(t, random, older, newer) + exchange(t, random, newer, older)
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	if clamps < 1000 {
		t.Errorf("only %d values were clamped, so the pairs differ too little", clamps)
	}
}

// exchange sends values both ways, and returns how many of them were clamped.
func exchange(t *testing.T, random *rand.Rand, client, server evolve.Build) (clamps int) {
	t.Helper()
	own := setOf(t, server)
	described, err := codec.Parse(own.Describe())
	if err != nil {
		t.Fatal(err)
	}
	reported := false
	adapted, err := setOf(t, client).Adapt(described, func(string) { reported = true })
	if err != nil {
		t.Fatalf("client %v\nserver %v\n%v", client.Go, server.Go, err)
	}
	check := func(from, to evolve.Build, sender, receiver *codec.Type, way evolve.Direction, got reflect.Value) {
		var values wire.Values
		sent := from.Random(random)
		reported = false
		receiver.FillLacking(got.UnsafePointer())
		err := values.Decode(receiver, values.Encode(sender, sent.UnsafePointer(), nil), got.UnsafePointer(), nil)
		want, clamped := to.Receive(from, sent, way)
		if err != nil || show(got) != show(want) || reported != clamped {
			t.Errorf("to the server: %t\nfrom %v\nto   %v\nsent %s\ngot  %s, reported %t, %v\nwant %s, reported %t",
				way, from.Go, to.Go, show(sent), show(got), reported, err, show(want), clamped)
		}
		if clamped {
			clamps++
		}
	}
	held := reflect.New(client.Go) // a client decodes over what it has
	for range 4 {
		check(server, client, own.Types[0], adapted.Types[0], evolve.ToClient, held)
		check(client, server, adapted.Types[0], own.Types[0], evolve.ToServer, reflect.New(server.Go))
	}
	return clamps
}

// show does not tell a nil slice or map from an empty one, as the wire does not.
func show(v reflect.Value) string { return fmt.Sprintf("%+v", v.Elem()) }
