package schema_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/schema"
)

func TestOrderOfDeclarationDoesNotMatter(t *testing.T) {
	all := codec.SetOf(schema.Must(schema.Component[Health](), schema.Shared[Hull](), schema.Command[MoveTo](), schema.Event[Shot]()))
	joined, err := schema.Join(schema.Must(schema.Event[Shot](), schema.Shared[Hull]()), schema.Must(schema.Command[MoveTo](), schema.Component[Health]()))
	if err != nil {
		t.Fatal(err)
	}
	if got := codec.SetOf(joined).Describe(); !bytes.Equal(got, all.Describe()) {
		t.Errorf("got %s, want %s", got, all.Describe())
	}
	for place, goType := range []reflect.Type{reflect.TypeFor[Health](), reflect.TypeFor[Hull](), reflect.TypeFor[MoveTo](), reflect.TypeFor[Shot]()} {
		if i, ok := codec.SetOf(joined).Of(goType); !ok || i != place || all.Types[i].Kind != codec.Kind(place) {
			t.Errorf("%s is at %d (found: %t), as a %s", goType, i, ok, all.Types[i].Kind)
		}
	}
}

func TestNilSchemaIsEmpty(t *testing.T) {
	joined, err := schema.Join(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*schema.Schema{nil, {}, schema.Must(), joined} {
		set := codec.SetOf(s)
		if _, ok := set.Of(reflect.TypeFor[Health]()); ok || string(set.Describe()) != `{"types":[]}` {
			t.Errorf("got %s", set.Describe())
		}
	}
}

func TestBadDeclarations(t *testing.T) {
	health := schema.Component[Health]()
	for want, decls := range map[string][]schema.Decl{
		"schema_test.Health is declared twice":                          {health, schema.Event[Health]().Named("Healed")},
		"schema_test.Health and schema_test.Hull are both named Health": {health, schema.Shared[Hull]().Named("Health")},
		"struct { A bool } has no name":                                 {schema.Component[struct{ A bool }]()},
		"declaration 2 was not made by":                                 {health, {}},
		"must be printable":                                             {health.Named("a\nb")},
		"Cargo.Ore: to= applies only":                                   {schema.Command[Cargo]()},
	} {
		if _, err := schema.New(decls...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error is %v, want %s", err, want)
		}
	}
	if _, err := schema.Join(schema.Must(health), schema.Must(health)); err == nil {
		t.Error("joined two schemas that declare the same type")
	}
}

func TestMustPanicsWithTheCause(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "Cargo.Ore") {
			t.Errorf("recovered %s", cause)
		}
	}()
	schema.Must(schema.Event[Cargo]())
}
