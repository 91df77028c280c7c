package main

import (
	"testing"

	"github.com/alecthomas/kong"

	"github.com/dunlin-net/dunlin/internal/testing/promise"
	"github.com/dunlin-net/dunlin/internal/tooling/bench"
)

func TestPromisedCommands(t *testing.T) {
	facts := promise.Flags(kong.Must(new(commands), kong.Name("dunlin"), kong.Vars{"scenarios": ""}).Model.Node)
	for _, name := range bench.Scenarios() {
		facts = append(facts, "dunlin bench $1 takes "+name)
	}
	promise.Hold(t, "../../compat/cli.txt", facts)
}
