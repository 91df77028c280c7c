package save_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

// T is what the helpers need of a test, a benchmark or a property.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

var quiet = server.Options{Workers: 1, Logger: slog.New(slog.DiscardHandler)}

// newServer returns one with a template "thing" of some parts. With one worker, it needs no closing.
func newServer(declared *schema.Schema, parts ...any) (*server.Server, *ecs.Template) {
	s := must(server.New(declared, &quiet))
	return s, must(s.Define("thing", parts...))
}

func fileOf(t T, s *server.Server) []byte {
	t.Helper()
	snapshot, err := save.Take(s)
	check(t, err)
	var file bytes.Buffer
	must(snapshot.WriteTo(&file))
	return file.Bytes()
}

// carry saves one server into another, and returns the notes as lines.
func carry(t T, from, to *server.Server, o *save.Options) string {
	t.Helper()
	notes, err := save.RestoreFrom(to, bytes.NewReader(fileOf(t, from)), o)
	check(t, err)
	return strings.Join(notes, "\n")
}

// dropping returns options that drop what has some keys.
func dropping(keys ...string) *save.Options {
	o := &save.Options{Renamed: map[string]string{}}
	for _, key := range keys {
		o.Renamed[key] = ""
	}
	return o
}

// refused checks that a restore fails with some words, and leaves no trace.
func refused(t *testing.T, s *server.Server, file []byte, o *save.Options, want string) {
	t.Helper()
	before := fileOf(t, s)
	_, err := save.RestoreFrom(s, bytes.NewReader(file), o)
	wantError(t, err, want)
	if !bytes.Equal(before, fileOf(t, s)) {
		t.Errorf("the restore failed, but changed the server")
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func step(t T, s *server.Server, n int) {
	t.Helper()
	for range n {
		check(t, s.Step())
	}
}
