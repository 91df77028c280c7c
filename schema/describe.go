package schema

import (
	"bytes"
	"encoding/json"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
)

// Describe returns what "dunlin gen json" writes for a server with this schema, so that "dunlin gen check" can
// compare two builds without starting either. It fails if the types that every server adds cannot be added.
func (s *Schema) Describe() ([]byte, error) {
	pose := Must(
		Component[motion.Rotation]().Named("motion.Rotation"),
		Component[motion.Scale]().Named("motion.Scale"),
	)
	served, err := Join(s, pose)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, codec.SetOf(served).Describe(), "", "\t")
	return append(out.Bytes(), '\n'), err
}
