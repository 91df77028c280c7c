package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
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

var enumTag = regexp.MustCompile(`enum=([^,]*)`)

// plain returns a value as the browser client gives it. What JSON lacks is an object with the key $big, $bytes or $map.
func plain(v reflect.Value, tag string, id func(ecs.Entity) uint32) any {
	switch value := v.Interface().(type) {
	case ecs.Entity:
		return id(value)
	case blob:
		return object{"$bytes": append([]byte{}, value...)}
	}
	if found := enumTag.FindStringSubmatch(tag); found != nil && v.CanUint() {
		names := strings.Split(found[1], "|")
		return append(names, "none of them")[min(v.Uint(), uint64(len(names)))]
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
			items[i] = plain(v.Index(i), tag, id)
		}
		return items
	case kind == reflect.Map:
		entries := []any{}
		for _, key := range slices.SortedFunc(slices.Values(v.MapKeys()), compareKeys) {
			entries = append(entries, []any{plain(key, "", id), plain(v.MapIndex(key), tag, id)})
		}
		return object{"$map": entries}
	case v.CanFloat():
		return v.Float()
	case v.CanInt() && math.Abs(float64(v.Int())) >= 1<<53, v.CanUint() && v.Uint() >= 1<<53:
		return object{"$big": fmt.Sprint(v.Interface())}
	}
	return v.Interface()
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	}
	return cmp.Compare(a.String(), b.String())
}

// fingerprintOf returns what "dunlin gen ts" gives a page.
func fingerprintOf(types *codec.Set) string {
	posed := must(wire.WithPose(types))
	return fmt.Sprintf("%x%s", wire.FingerprintOf(posed), posed.Describe())
}

// rounded keeps the files small. A twentieth of a millimetre is lost at most.
func rounded(numbers ...float64) []float64 {
	for i, v := range numbers {
		numbers[i] = math.Round(v*1e4)/1e4 + 0
	}
	return numbers
}
