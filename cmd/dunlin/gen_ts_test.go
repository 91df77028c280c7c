package main

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// The browser tests compile the output, and connect with it.
func TestGenAsksAServerWithoutJoining(t *testing.T) {
	t.Parallel()
	type Order struct {
		Stances []uint8 `net:"len=4,enum=hold|roam"`
		Seed    uint64
		Prices  map[string]int32 `net:"len=4|8"`
	}
	type Filler struct {
		Text string `net:"len=9"`
	}
	s, err := server.New(schema.Must(schema.Command[Order](), schema.Event[Filler]().Named(strings.Repeat("é", 64))), nil)
	must(t, err)
	s.OnJoin(func(*server.Player) error {
		t.Error("a player joined")
		return nil
	})
	listener, err := ws.Listen(":0", nil)
	must(t, err)
	served := make(chan error)
	go func() { served <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() { must(t, <-served) })

	status, types, log := dunlin(t, "gen", "ts", listener.Addr().String())
	for _, want := range []string{"\tStances: (\"hold\" | \"roam\")[];\n\tSeed: number | bigint;\n", "\t\tOrder: Order;\n", "é\": Type;\n", "input: never",
		"\tPrices: globalThis.Map<string, number>;\n", `'{"name":"Order","kind":"command","fields":[{"name":"Stances",`} {
		if status != cli.Done || !strings.Contains(types, want) {
			t.Errorf("status %d and log %q, with no %q in\n%s", status, log, want, types)
		}
	}
	saved := filepath.Join(t.TempDir(), "schema.json")
	dunlin(t, "gen", "json", "ws://"+listener.Addr().String(), "-o", saved)
	if _, again, log := dunlin(t, "gen", "ts", saved); again != types {
		t.Errorf("from the saved description it logs %q, and gives\n%s", log, again)
	}
}

func TestGenTakesTheFingerprintOfTheCompactForm(t *testing.T) {
	sum := sha256.Sum256([]byte(`{"types":[]}`))
	if _, types, log := dunlin(t, "gen", "ts", writeFile(t, "\ufeff{ \"types\": [ ] }\r\n")); !strings.Contains(types, fmt.Sprintf(`'%x{"types":['`, sum[:8])) {
		t.Errorf("it logs %q, and gives\n%s", log, types)
	}
}
