package main

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/testing/evolve"
)

// TestSchemas writes what a Go client makes of values, both ways, on servers of other builds.
func TestSchemas(t *testing.T) {
	var pairs []object
	for seed := range uint64(250) {
		random := rand.New(rand.NewPCG(seed, 6))
		older, newer := evolve.Pair(random)
		pairs = append(pairs, exchange(random, older, newer), exchange(random, newer, older))
	}
	golden(t, "schemas", pairs)
}

func commandOf(b evolve.Build) *codec.Set {
	return must(codec.NewSet(must(codec.Declare("Command", codec.Command, b.Go))))
}

func exchange(random *rand.Rand, client, server evolve.Build) object {
	own, served := commandOf(client), commandOf(server)
	clamped := false
	adapted := must(own.Adapt(must(codec.Parse(served.Describe())), func(string) { clamped = true }))
	var arrivals, commands []object
	for range 3 {
		var sent, command bitio.Writer
		value, got := server.Random(random), reflect.New(client.Go)
		for _, f := range served.Types[0].Fields {
			f.Encode(&sent, value.UnsafePointer(), nil)
		}
		clamped = false
		adapted.Types[0].FillLacking(got.UnsafePointer())
		check(new(wire.Values).Decode(adapted.Types[0], sent.Bytes(), got.UnsafePointer(), nil))
		arrivals = append(arrivals, object{"bytes": sent.Bytes(), "bits": sent.Len(), "value": plain(got.Elem(), "", nil), "clamped": clamped})

		given := client.Random(random)
		clamped = false
		wire.AppendCommand(&command, adapted, 0, given.UnsafePointer(), nil)
		commands = append(commands, object{"given": plain(given.Elem(), "", nil), "message": command.Bytes(), "clamped": clamped})
	}
	return object{
		"client": json.RawMessage(own.Describe()), "server": json.RawMessage(served.Describe()),
		"kinds": kindsOf(client.Go), "arrivals": arrivals, "commands": commands,
	}
}

// kindsOf names the Go type of each number within a value, since that holds less than a page's does.
func kindsOf(t reflect.Type) any {
	switch t.Kind() {
	case reflect.Struct:
		fields := object{}
		for f := range t.Fields() {
			fields[f.Name] = kindsOf(f.Type)
		}
		return fields
	case reflect.Map:
		return object{"Key": kindsOf(t.Key()), "Value": kindsOf(t.Elem())}
	case reflect.Slice, reflect.Array:
		return kindsOf(t.Elem())
	}
	return t.Kind().String()
}
