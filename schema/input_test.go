package schema_test

import (
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/schema"
)

func TestAnInputIsSmallAndAlone(t *testing.T) {
	type (
		Largest  struct{ Keys [64]uint8 }
		TooLarge struct{ Keys [65]uint8 }
		Jump     struct{}
	)
	schema.Must(schema.Input[Largest]())
	for want, decls := range map[string][]schema.Decl{
		"TooLarge: can take 65 bytes":      {schema.Input[TooLarge]()},
		"Jump and Largest are both inputs": {schema.Input[Largest](), schema.Input[Jump]()},
	} {
		if _, err := schema.New(decls...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
