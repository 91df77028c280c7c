package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
)

var update = flag.Bool("update", false, "rewrite web/testdata")

type object = map[string]any

// golden compares a value with its file in web/testdata.
func golden(t *testing.T, name string, value any) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("the files are those of amd64: other processors round a product and a sum as one")
	}
	want, path := must(json.Marshal(value)), filepath.Join("..", "..", "testdata", name+".json.gz")
	if bytes.Equal(unpack(path), want) {
		return
	}
	if !*update {
		t.Fatalf("web/testdata/%s.json.gz is out of date: run go test ./web/test/game -update", name)
	}
	var packed bytes.Buffer
	w := must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	must(w.Write(want))
	check(w.Close())
	check(os.WriteFile(path, packed.Bytes(), 0o644))
}

// unpack returns nil for a file that is missing or broken.
func unpack(path string) []byte {
	packed, _ := os.ReadFile(path)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	text, _ := io.ReadAll(r)
	return text
}

// plain returns a value as the browser client gives it. What JSON lacks is an object with the key $big or $bytes.
func plain(v reflect.Value, tag string, id func(ecs.Entity) uint32) any {
	switch value := v.Interface().(type) {
	case ecs.Entity:
		return id(value)
	case blob:
		return object{"$bytes": append([]byte{}, value...)}
	}
	if names, ok := strings.CutPrefix(tag, "enum="); ok {
		return append(strings.Split(names, "|"), "none of them")[min(v.Uint(), 3)]
	}
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		fields := object{}
		for f, field := range v.Fields() {
			fields[f.Name] = plain(field, f.Tag.Get("net"), id)
		}
		return fields
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i), "", id)
		}
		return items
	case v.CanFloat():
		return v.Float()
	case v.CanInt() && math.Abs(float64(v.Int())) >= 1<<53, v.CanUint() && v.Uint() >= 1<<53:
		return object{"$big": fmt.Sprint(v.Interface())}
	}
	return v.Interface()
}

// rounded keeps the files small. A twentieth of a millimetre is lost at most.
func rounded(numbers ...float64) []float64 {
	for i, v := range numbers {
		numbers[i] = math.Round(v*1e4)/1e4 + 0
	}
	return numbers
}
