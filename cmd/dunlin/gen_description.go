package main

import (
	"encoding/json"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// described is a type, a field or an item, as docs/reference/wire-values.md gives them.
type described struct {
	Name, Kind, Type, Min, Max string
	Step, Scale, To            string
	Bits, Len                  int
	Band                       *int
	Names                      []string
	Of                         *described
	Fields                     []described
}

// readDescription returns a schema's types, and the JSON of each with the comma that follows it, if any.
func readDescription(set *codec.Set) (types []described, lines []string, err error) {
	var schema struct{ Types []json.RawMessage }
	if err := json.Unmarshal(set.Describe(), &schema); err != nil {
		return nil, nil, err
	}
	types = make([]described, len(schema.Types))
	lines = make([]string, len(schema.Types))
	for i, text := range schema.Types {
		if err := json.Unmarshal(text, &types[i]); err != nil {
			return nil, nil, err
		}
		lines[i] = string(text)
		if i < len(lines)-1 {
			lines[i] += ","
		}
	}
	return types, lines, nil
}
