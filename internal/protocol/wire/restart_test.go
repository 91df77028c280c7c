package wire

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type messages [][]byte

func (m *messages) Write(message []byte) { *m = append(*m, slices.Clone(message)) }

func TestRestartMessagesAreAsTheManualSays(t *testing.T) {
	var held messages
	WriteHeld(&held, []uint32{1, 300}, []uint32{0, 2})
	for want, got := range map[string][]byte{
		"52":                []byte(RestartPacket),
		"0a 02 d8 04 01 05": held[0],
		"0b c9 01 03":       Restart{200, 3}.Append(nil),
		"0c 81 01":          AppendConfirm(nil, 129),
	} {
		if fmt.Sprintf("% x", got) != want {
			t.Errorf("got % x, want %s", got, want)
		}
	}
}

func into(list *[]uint32) func(uint32) { return func(n uint32) { *list = append(*list, n) } }

func TestHeldListsSurviveTheTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(rapid.Uint32Range(1, MaxID), 0, 900).Draw(t, "ids")
		templates := rapid.SliceOfN(rapid.Uint32Range(0, MaxTemplates-1), 0, 9).Draw(t, "templates")
		var held messages
		var gotIDs, gotTemplates []uint32
		entity := func(id uint32) error {
			gotIDs = append(gotIDs, id)
			return nil
		}
		WriteHeld(&held, slices.Repeat(ids, 30), templates)
		for _, message := range held {
			if err := ParseHeld(message, entity, into(&gotTemplates)); err != nil || len(message) > MaxHeldMessage {
				t.Fatalf("a message of %d bytes gives %v", len(message), err)
			}
		}
		if !slices.Equal(gotIDs, slices.Repeat(ids, 30)) || !slices.Equal(gotTemplates, templates) {
			t.Fatalf("got %v and %v", gotIDs, gotTemplates)
		}
	})
}
