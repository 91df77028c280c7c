package main

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func describe(t *testing.T, types ...schema.Decl) string {
	t.Helper()
	description, err := schema.Must(types...).Describe()
	must(t, err)
	return string(description)
}

type (
	oldHealth   struct{ HP, Armour uint8 }
	newHealth   struct{ HP, Armour, Shield uint8 }
	bareHealth  struct{ HP uint8 }
	wordyHealth struct {
		HP     string `net:"len=8"`
		Armour uint8
	}
	salute struct{ Whom ecs.Entity }
)

func health[T any]() schema.Decl { return schema.Component[T]().Named("Health") }

var saluting = schema.Command[salute]().Named("Salüte")

func TestGenCheckGivesAVerdict(t *testing.T) {
	files := map[string]string{
		"OLD":      writeFile(t, describe(t, health[oldHealth](), saluting)),
		"GROWN":    writeFile(t, describe(t, health[newHealth](), saluting)),
		"LOSSY":    writeFile(t, describe(t, health[bareHealth](), saluting)),
		"REFUSING": writeFile(t, describe(t, health[bareHealth]())),
		"CONFLICT": writeFile(t, describe(t, health[wordyHealth]())),
		"BROKEN":   writeFile(t, "{\n\"types\": [\x1b[2J"),
		"FOREIGN":  writeFile(t, `{"\u001b[2J": 1}`),
		"EMPTY":    writeFile(t, ""),
		"FOLDER":   t.TempDir(),
		"REPLAY":   "../../replay/testdata/v1.replay",
	}
	for _, c := range []struct {
		line     string
		status   int
		out, log string
	}{
		{"OLD OLD --strict", cli.Done, "play as before", ""},
		{"OLD GROWN --strict", cli.Done, "Harmless:\n  - Health.Shield: only the server", ""},
		{"OLD LOSSY", cli.Done, "What old clients lose:\n  - Health.Armour: the server lacks", ""},
		{"OLD LOSSY --strict", cli.Failed, "Health.Armour", "--allow Health.Armour"},
		{"OLD LOSSY --strict --allow Health", cli.Done, "its default (allowed)\n", ""},
		{"OLD LOSSY --strict --allow Health.Arm", cli.Failed, "its default\n", "--allow Health.Arm names nothing"},
		{"OLD REFUSING", cli.Failed, "refused:\n  - Salüte: the server lacks this command, and refuses it\n\nWhat old", "would be refused"},
		{"OLD REFUSING --allow Salüte", cli.Done, "(allowed)", ""},
		{"OLD CONFLICT", cli.Failed, "joining:\n  - Health.HP: the client has a number, the server has text\n\nCommands", "could not join"},
		{"OLD CONFLICT --allow Health.HP", cli.Failed, "(allowed)", "--allow Salüte"},
		{"REPLAY REPLAY --strict", cli.Done, "play as before", ""},
		{"REPLAY OLD", cli.Failed, "Colour: the server lacks this shared value,", "--allow Order"},
		{"OLD absent.json", cli.Usage, "", "the new schema: open absent.json"},
		{"BROKEN OLD", cli.Usage, "", "run.csv:2: this is not a schema's JSON"},
		{"FOREIGN OLD", cli.Usage, "", "unknown field"},
		{"EMPTY OLD", cli.Usage, "", "not a schema's JSON"},
		{"FOLDER OLD", cli.Usage, "", "directory"},
		{"OLD OLD --encoding klingon", cli.Usage, "", "klingon"},
	} {
		status, out, log := dunlin(t, expand("gen check "+c.line, files)...)
		if status != c.status || !holds(out, c.out) || !holds(log, c.log) || strings.Contains(out+log, "\x1b") {
			t.Errorf("%s: status %d, log %q and output\n%s", c.line, status, log, out)
		}
	}
}

// holds reports whether a text has some words, or is empty if they are.
func holds(text, words string) bool {
	return strings.Contains(text, words) && (words != "" || text == "")
}

func TestGenCheckReadsFilesAsTheyAreSaved(t *testing.T) {
	clean := describe(t, health[oldHealth](), saluting)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+windows)))
	must(t, err)
	latin := strings.ReplaceAll(clean, "ü", "\xfc")
	for name, text := range map[string]string{
		"marked": "\ufeff" + windows,
		"UTF-16": string(wide),
		"spaces": strings.ReplaceAll(clean, "\t", "    "),
	} {
		if status, out, log := dunlin(t, "gen", "check", writeFile(t, text), writeFile(t, clean)); status != cli.Done || !holds(out, "as before") {
			t.Errorf("%s: status %d, log %q and output %q", name, status, log, out)
		}
	}
	for name, text := range map[string]string{"Latin-1": latin, "UTF-16 without a mark": string(wide[2:])} {
		if status, _, log := dunlin(t, "gen", "check", writeFile(t, text), writeFile(t, clean)); status != cli.Usage || !holds(log, "--encoding") {
			t.Errorf("%s: status %d and log %q", name, status, log)
		}
	}
	if _, out, log := dunlin(t, "gen", "check", writeFile(t, latin), writeFile(t, latin), "--encoding", "latin1"); !holds(out, "as before") {
		t.Errorf("with its encoding named, it logs %q", log)
	}
}

func TestGenCheckReadsTheFirstReleasesFiles(t *testing.T) {
	const (
		oldEntity = `{"name":"Foe","type":"entity"},`
		newEntity = `{"name":"Foe","type":"entity","bits":22},`
		enum      = `"type":"enum","names":["hold","roam"]`
		text      = `"type":"string","len":8`
	)
	file := func(entity, stance string) string {
		return writeFile(t, `{"types":[{"name":"Unit","kind":"component","fields":[`+entity+`{"name":"Stance",`+stance+`}]}]}`)
	}
	for _, c := range []struct {
		old, patched string
		status       int
		log          string
	}{
		{file(oldEntity, enum), file(newEntity, enum+`,"text":true`), cli.Done, ""},
		{file(oldEntity, enum), file(newEntity, text), cli.Usage, "release 0.1, which did not say whether the enum of Unit.Stance"},
		{file(newEntity, text), file(oldEntity, enum), cli.Usage, "release 0.1"},
		{file("", enum), file("", `"type":"int","min":"0","max":"1"`), cli.Done, "may be wrong if"},
		{file(newEntity, enum), file(newEntity, text), cli.Failed, "could not join"},
	} {
		if status, out, log := dunlin(t, "gen", "check", "--strict", c.old, c.patched); status != c.status || !holds(log, c.log) {
			t.Errorf("status %d, log %q and output %q; want %d and %q", status, log, out, c.status, c.log)
		}
	}
}

func TestGenGetsAServersSchemaWithoutJoining(t *testing.T) {
	t.Parallel()
	for _, types := range [][]schema.Decl{{health[oldHealth](), saluting}, nil} {
		s, err := server.New(schema.Must(types...), nil)
		must(t, err)
		s.OnJoin(func(*server.Player) error {
			t.Error("a player joined")
			return nil
		})
		listener, err := ws.Listen("127.0.0.1:0", nil)
		must(t, err)
		served := make(chan error)
		go func() { served <- s.Serve(t.Context(), listener) }()
		t.Cleanup(func() { must(t, <-served) })

		address, want := listener.Addr().String(), describe(t, types...)
		if _, out, log := dunlin(t, "gen", "json", address); out != want {
			t.Errorf("it logs %q and writes\n%s\nbut Schema.Describe gives\n%s", log, out, want)
		}
		if status, out, log := dunlin(t, "gen", "check", writeFile(t, want), address); status != cli.Done || !holds(out, "as before") {
			t.Errorf("status %d, log %q and output %q", status, log, out)
		}
	}
}
