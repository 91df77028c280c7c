package csharp_test

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/testing/evolve"
)

var update = flag.Bool("update", false, "rewrite tests/Game.g.cs")

// generate returns the file that "dunlin gen cs" writes for a description.
func generate(t *testing.T, dunlin []string, description, namespace string) string {
	t.Helper()
	from, to := filepath.Join(t.TempDir(), "schema.json"), filepath.Join(t.TempDir(), "Game.cs")
	check(os.WriteFile(from, []byte(description), 0o666))
	run(t, dunlin, "gen", "cs", from, "--namespace", namespace, "--out", to)
	return to
}

func TestTheTestsHaveTheTypesOfTheTestGame(t *testing.T) {
	runtimes(t)
	const kept, hashDigits = "tests/Game.g.cs", 16
	var vectors struct{ Fingerprint string }
	file := must(os.Open("../web/testdata/frames.json.gz"))
	check(json.NewDecoder(must(gzip.NewReader(file))).Decode(&vectors))
	check(file.Close())
	want := must(os.ReadFile(generate(t, goProgram(t, "cmd/dunlin"), vectors.Fingerprint[hashDigits:], "Dunlin.Tests.Typed")))
	if *update {
		check(os.WriteFile(kept, want, 0o666))
	} else if string(must(os.ReadFile(kept))) != string(want) {
		t.Errorf("%s is out of date: run this test with -update", kept)
	}
}

// awkward has names that are keywords, that collide with each other or with what C# and Dunlin have, or that try to be code.
const awkward = `{"types":[
{"name":"2nd","kind":"event","fields":[{"name":"class","type":"enum","names":["1","a-b","aB","名前","value__","😀"]}]},
{"name":"Game","kind":"component","fields":[{"name":"Game","type":"bool"},{"name":"Equals","type":"bool"},{"name":"Read","type":"bool"},{"name":"value","type":"bool"}]},
{"name":"Health","kind":"shared","fields":[{"name":"Health","type":"struct","fields":[{"name":"X","type":"bool"},{"name":"Y","type":"bool"}]},{"name":"Type","type":"enum","names":["a"]}]},
{"name":"HealthType","kind":"command","fields":[{"name":"Größe","type":"list","len":2,"of":{"type":"opaque","len":2}},{"name":"名前","type":"bool"}]},
{"name":"System","kind":"input","fields":[]},
{"name":"Value","kind":"event","fields":[{"name":"Dunlin","type":"map","len":2,"of":{"type":"struct","fields":[{"name":"Key","type":"string","len":2},{"name":"Value","type":"quat","bits":9}]}}]},
{"name":"x\"; } /* \\","kind":"event","fields":[]}]}`

const checker = `
static class Program {
	static void Main() {
		foreach (var type in typeof(Program).Assembly.GetTypes()) {
			if (type.IsValueType && System.Activator.CreateInstance(type) is Dunlin.IRecord record) {
				var value = record.Type.NewValue();
				record.Write(value);
				record.Read(value);
				System.Console.Write(".");
			}
		}
	}
}`

func TestGeneratedTypesCompileAndRun(t *testing.T) {
	const randomSchemas, awkwardTypes = 40, 7
	runtimes(t)
	dunlin, main := goProgram(t, "cmd/dunlin"), filepath.Join(t.TempDir(), "Main.cs")
	check(os.WriteFile(main, []byte(checker), 0o666))
	args := []string{"-r:" + monoFolder + "Dunlin.dll", "-out:" + monoFolder + "generated.exe", main, generate(t, dunlin, awkward, "Game")}
	for seed := range uint64(randomSchemas) {
		build, _ := evolve.Pair(rand.New(rand.NewPCG(seed, 1)))
		set := must(codec.NewSet(must(codec.Declare("Order", codec.Command, build.Go))))
		args = append(args, generate(t, dunlin, string(set.Describe()), fmt.Sprint("Random.N", seed)))
	}
	if err := compileForMono(args...); err != nil {
		t.Fatal(err)
	}
	if printed := run(t, []string{"mono", monoFolder + "generated.exe"}); len(printed) != randomSchemas+awkwardTypes {
		t.Errorf("it printed %q", printed)
	}
}
