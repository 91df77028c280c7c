package wire

import (
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/geom"
)

var twoInputs = []Input{
	{Moment{time.Second, 18, 100 * time.Millisecond, 130 * time.Millisecond}, InputValueOf([]byte{7, 9})},
	{Moment{1050 * time.Millisecond, 17, 100 * time.Millisecond, 130 * time.Millisecond}, InputValueOf([]byte{7, 9})},
}

func TestInputsHaveTheDocumentedBytes(t *testing.T) {
	packet := []byte{'I', 5, 100, 0x82, 1, 0xd0, 0x0f, 36, 2, 7, 9, 100, 1, 0}
	equal(t, AppendInputs(nil, 5, twoInputs), packet)
	last, inputs, err := ParseInputs(packet, nil)
	equal(t, []any{last, inputs, err}, []any{uint64(5), twoInputs, nil})
}

func TestBadInputsAreRefused(t *testing.T) {
	for _, c := range []struct {
		want   string
		packet []byte
	}{
		{"more than 1", AppendInputs(nil, 1, twoInputs)},
		{"more than 64", AppendInputs(nil, 100, make([]Input, MaxInputs+1))},
		{"out of range", AppendInputs(nil, maxCount+1, nil)},
		{"out of range", AppendInputs(nil, 1, []Input{{Moment: Moment{Heard: -1}}})},
		{"out of range", AppendInputs(nil, 1, []Input{{Moment: Moment{Lag: 2 * time.Second}}})},
		{"out of range", []byte{'I', 1, 0, 0, 0, 0, 65}},
		{"wrong length", []byte{'I', 1, 0, 0, 0, 0, 2, 7}},
		{"wrong length", []byte{'I'}},
	} {
		_, _, err := ParseInputs(c.packet, nil)
		refused(t, err, c.want)
	}
}

var someHero = Hero{Tick: 300, Input: 5, ID: 2, Teleports: 1, Pose: Pose{Position: geom.V(0, -2)}, Type: 3, State: []byte{7}}

func TestHeroHasTheDocumentedBytes(t *testing.T) {
	message := []byte{9, 0xac, 2, 5, 2, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0xc0, 3, 7}
	equal(t, someHero.Append(nil), message)
	h, err := ParseHero(message)
	equal(t, []any{h, err}, []any{someHero, nil})

	for want, message := range map[string][]byte{
		"wrong length": append(Hero{}.Append(nil), 0),
		"out of range": Hero{ID: 1, Pose: Pose{Heading: math.NaN()}}.Append(nil),
	} {
		_, err := ParseHero(message)
		refused(t, err, want)
	}
}

func FuzzHero(f *testing.F) { fuzzDecoder(f, someHero, Hero.Append, ParseHero) }

func FuzzInputs(f *testing.F) {
	type packet struct {
		last   uint64
		inputs []Input
	}
	write := func(p packet, b []byte) []byte { return AppendInputs(b, p.last, p.inputs) }
	fuzzDecoder(f, packet{5, twoInputs}, write, func(b []byte) (p packet, err error) {
		p.last, p.inputs, err = ParseInputs(b, nil)
		return p, err
	})
}
