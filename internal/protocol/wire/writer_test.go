package wire

import (
	"fmt"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// flushed returns a line for each record that a writer holds, as a reader finds them.
func flushed(t *testing.T, f *Format, w *RecordWriter) (lines []string) {
	t.Helper()
	var out frames
	fw := FrameWriter{Limit: 1 << 16}
	fw.Begin(&out, 5, -1)
	w.Flush(&fw)
	fw.End(true)
	r := RecordReader{Format: f}
	r.Open(out[0], 0)
	for r.Next() {
		line := fmt.Sprint(r.Subject)
		switch r.Run {
		case Leaves:
			line += fmt.Sprint(" leaves ", r.Reason)
		case Origins:
			line += fmt.Sprint(" origin ", r.Origin.Pos)
		case Templates:
			line += fmt.Sprintf(" template %s %v", r.Name, r.Placed)
		case Enters:
			line += fmt.Sprint(" enters as ", r.Handle, " of ", r.Template, r.Motion.Placed)
		case Legs:
			line += fmt.Sprint(" leg ", r.Snap)
		case Pieces:
			line += " piece"
		case Overviews:
			line += fmt.Sprint(" sheet ", len(r.Sheet.Counts), r.Sheet.First, r.Sheet.Last)
		}
		for r.NextEntry() {
			line += fmt.Sprint(" op ", r.Op)
			r.SkipFields()
		}
		lines = append(lines, line)
	}
	equal(t, r.Err(), nil)
	return lines
}

func TestRecordsInAnyOrderAreFlushedInThatOfFrames(t *testing.T) {
	f := gameFormat(t)
	part := f.PartIn(1)
	var data bitio.Writer
	Entry{Part: part, Op: Conceal}.Write(&data, f)
	shared := NewItem(77, &data, 0)

	var w RecordWriter
	w.Begin(f, new(Origin), 5)
	sheet := Sheet{First: true, Last: true, Side: 1}
	for range MaxSheet + 1 {
		sheet.Counts = append(sheet.Counts, Count{N: 1})
	}
	w.Sheet(Sheet{Last: true, Counts: w.Sheet(sheet)})
	w.Death(2)
	w.Entry(2, Entry{Part: part, Op: Drop})
	w.CopyEntry(2, shared)
	w.Share(Entries, 9, &shared)
	w.MoveOrigin(Origin{Pos: [2]int64{7, 8}})
	w.Leg(2, &Whole{}, true)
	w.BeginEnter(4, 1, &Whole{Mode: Mode{Placed: true}})
	w.Part(Entry{Part: part, Op: Drop})
	w.End()
	w.BeginTemplate(1, "ship", true)
	w.End()
	w.Leave(4, Hidden)
	w.Leave(3, OutOfView)
	w.Piece([]byte{1}, true)
	w.NumberEnters(func(int) uint32 { return 6 })
	equal(t, flushed(t, f, &w), []string{
		"3 leaves 0", "4 leaves 1", "0 origin [7 8]", "1 template ship true", "4 enters as 6 of 1 true op 2", "2 leg true",
		"9 op 3", "2 op 2", "2 op 3", "2 leaves 2", "0 piece", "0 sheet 64 true false", "0 sheet 1 false true",
	})
	equal(t, w.Size(), 0)
	equal(t, flushed(t, f, &w), nil)
}
