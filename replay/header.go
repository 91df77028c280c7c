// Package replay records a match, or one player's view of it, to a file, and serves such a file to any client.
//
//	recorder, err := replay.Record(s, "match.replay", nil)
//
// docs/reference/replay.md is the manual, and gives the format.
package replay

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/replay/internal/protocol1"
	"github.com/dunlin-net/dunlin/replay/internal/reel"
)

// header is a file's first block. It is spelt out here, apart from the welcome, because files outlive protocols.
type header struct {
	// Frames is the version of the protocol that the frames are in.
	Frames   int             `json:"frames"`
	View     string          `json:"view"`
	Recorded time.Time       `json:"recorded"`
	TickRate int             `json:"tickRate"`
	Scale    float64         `json:"scale"`
	Bands    []wire.Grain    `json:"bands"`
	Schema   json.RawMessage `json:"schema"`
}

const (
	matchView, playerView = "match", "player"
	maxHeader             = codec.MaxDescription + 4096
)

func newHeader(f *wire.Format, view string, at time.Time) header {
	return header{reel.Version, view, at.UTC().Truncate(time.Second), f.TickRate, f.Scale, f.Grains, f.Types.Describe()}
}

// parseHeader reads that of a file of some version.
func parseHeader(data []byte, version int) (h header, f *wire.Format, err error) {
	if len(data) > maxHeader {
		return h, nil, fmt.Errorf("%d bytes, above the limit of %d", len(data), maxHeader)
	}
	switch err := json.Unmarshal(data, &h); {
	case err != nil:
		return h, nil, err
	case h.Frames != version:
		return h, nil, fmt.Errorf("its frames are of version %d, but the file is of version %d", h.Frames, version)
	case h.View != matchView && h.View != playerView:
		return h, nil, fmt.Errorf("unknown view %.32q", h.View)
	}
	if version == 1 {
		h.Schema = protocol1.Description(h.Schema)
	}
	f, err = wire.Restore(h.TickRate, h.Scale, h.Bands, h.Schema)
	return h, f, err
}
