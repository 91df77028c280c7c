package wire

import (
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Restore returns a checked format from its numbers and the description of its schema. Its types have no Go type.
func Restore(tickRate int, scale float64, grains []Grain, description []byte) (*Format, error) {
	types, err := codec.Parse(description)
	if err != nil {
		return nil, err
	}
	f := &Format{TickRate: tickRate, Scale: scale, Grains: grains}
	if err := f.bind(types); err != nil {
		return nil, fmt.Errorf("bad format: %w", err)
	}
	return f, nil
}
