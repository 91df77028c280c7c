package wire

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
)

// said is all that one record says.
type said struct {
	run     Run
	id      uint32
	body    []any
	entries []saidEntry
}

type saidEntry struct {
	part int
	op   Op
	// values are the encoded fields by their place. Those that are not carried are left out.
	values map[int]uint64
}

// script draws a stream's records and writes their bodies.
type script struct {
	t      *rapid.T
	format *Format
	tick   int64
	origin Origin
	parcel []byte
	data   bitio.Writer
}

func (s *script) flag(label string) bool {
	set := rapid.Bool().Draw(s.t, label)
	s.data.Bool(set)
	return set
}

func (s *script) record() said {
	t, f := s.t, s.format
	record := said{run: Run(rapid.IntRange(int(Corrections), int(RunCount)-1).Draw(t, "run"))}
	record.id = rapid.Uint32Range(1, MaxTemplates-1).Draw(t, "id")
	switch record.run {
	case Corrections:
		c := Correction{Pace: Varying, Pos: [3]int64{drawWithin(t, 99, "x")}, Vel: [3]int64{2: drawWithin(t, 99, "z")}}
		c.Write(&s.data)
		record.body = []any{c}
	case Plans:
		plans := []Plan{{Tick: s.tick, Pace: Rest}}
		later, _ := drawPlans(t, f, Leg{Tick: s.tick}, s.tick)
		plans = append(plans, later...)
		f.WritePlans(&s.data, plans, s.tick)
		record.body = []any{plans}
	case Spins:
		WriteSpin(&s.data, geom.Quat{W: 1}, geom.Vec3{Y: 2}, true)
		record.body = []any{motion.Spin{Start: f.Seconds(s.tick), Rotation: geom.Quat{W: 1}, Velocity: geom.Vec3{Y: 2}}}
	case Leaves:
		reason := rapid.SampledFrom([]Reason{OutOfView, Hidden, Destroyed}).Draw(t, "reason")
		s.data.Bits(uint64(reason), ReasonBits)
		record.body = []any{reason}
	case Origins:
		s.origin = Origin{[2]int64{drawWithin(t, MaxPosition, "x"), drawWithin(t, MaxPosition, "y")}, rapid.IntRange(0, 63).Draw(t, "reach")}
		s.origin.Write(&s.data)
		record.body = []any{s.origin}
	case Templates:
		name := rapid.StringN(0, -1, MaxTemplateName).Draw(t, "name")
		s.data.Blob([]byte(name))
		record.body = []any{name, s.flag("placed")}
		for index, part := range f.Parts {
			if part.Scope == 0 && rapid.Bool().Draw(t, "default") {
				s.data.Bool(true)
				record.entries = append(record.entries, s.entry(index, Set))
			}
		}
		s.data.Bool(false)
	case Enters:
		handle := rapid.Uint32Range(1, MaxHandle).Draw(t, "handle")
		WriteHandle(&s.data, handle)
		template := rapid.Uint32Range(0, MaxTemplates-1).Draw(t, "template")
		s.data.Uint(uint64(template), 0)
		record.body = []any{handle, template, s.motion()}
		for s.flag("more") {
			record.entries = append(record.entries, s.anyEntry())
		}
	case Legs:
		record.body = []any{s.flag("snap"), s.motion()}
	case Entries:
		record.entries = []saidEntry{s.anyEntry()}
	case Events:
		typ, _ := f.Types.Of(reflect.TypeFor[shot]())
		event := shot{rapid.Uint8().Draw(t, "damage")}
		WriteMessage(&s.data, f.Types, typ, unsafe.Pointer(&event), nil)
		record.body = []any{typ, map[int]uint64{0: uint64(event.Damage)}}
	case Overviews:
		count := Count{Square{drawWithin(t, 99, "x"), drawWithin(t, 99, "y"), NoTeam}, 3}
		sheet := Sheet{First: true, Last: rapid.Bool().Draw(t, "last"), Side: 8, Counts: []Count{count}}
		sheet.Write(&s.data)
		record.body = []any{sheet}
	case Pieces:
		piece := rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "piece")
		if s.flag("first") {
			s.parcel = nil
		}
		s.data.Blob(piece)
		s.parcel = append(s.parcel, piece...)
		record.body = []any{string(s.parcel)}
	}
	return record
}

func (s *script) motion() Whole {
	m := Whole{Mode: Mode{Placed: true}, Leg: drawLeg(s.t, &s.format.Grains[0], Steady, s.tick)}
	m.Plans, _ = drawPlans(s.t, s.format, m.Leg, s.tick)
	s.format.WriteWhole(&s.data, &m, &s.origin, s.tick)
	return m
}

func (s *script) anyEntry() saidEntry {
	part := rapid.IntRange(0, len(s.format.Parts)-1).Draw(s.t, "part")
	return s.entry(part, rapid.SampledFrom([]Op{Set, Patch, Drop, Conceal}).Draw(s.t, "op"))
}

// entry relies on every field of the schema having a fixed size.
func (s *script) entry(part int, op Op) saidEntry {
	s.format.WriteEntry(&s.data, part, op)
	fields := s.format.Parts[part].Fields
	var places []int
	for place := range fields {
		if op == Set || op == Patch && s.flag("carried") {
			places = append(places, place)
		}
	}
	entry := saidEntry{part, op, map[int]uint64{}}
	for _, place := range places {
		size := fields[place].MaxBits
		entry.values[place] = rapid.Uint64().Draw(s.t, "value") >> (64 - size)
		s.data.Bits(entry.values[place], size)
	}
	return entry
}

// drawTickOfRecords returns some records, and the frames that they are cut into.
func drawTickOfRecords(t *rapid.T, f *Format) (records []said, out frames) {
	s := script{t: t, format: f, tick: drawTick(t, 0)}
	fw := FrameWriter{Limit: rapid.IntRange(1, 400).Draw(t, "limit")}
	fw.Begin(&out, s.tick, -1)
	for range rapid.IntRange(0, 20).Draw(t, "records") {
		from := s.data.Len()
		record := s.record()
		fw.Add(record.run, []Item{NewItem(record.id, &s.data, from)})
		records = append(records, record)
	}
	fw.End(true)
	return records, out
}

// hear takes all of the record that Next has begun.
func hear(r *RecordReader) said {
	values := func() map[int]uint64 {
		all := map[int]uint64{}
		for place, field := range r.Fields() {
			all[place] = r.Bits(field.MaxBits)
		}
		return all
	}
	var motion Whole
	motion.SetMotion(&r.Motion)
	record := said{run: r.Run, id: r.Subject}
	switch r.Run {
	case Corrections:
		record.body = []any{r.Correction}
	case Plans:
		record.body = []any{slices.Clone(r.Plans)}
	case Spins:
		record.body = []any{r.Spin}
	case Leaves:
		record.body = []any{r.Reason}
	case Origins:
		record.body = []any{r.Origin}
	case Templates:
		record.body = []any{string(r.Name), r.Placed}
	case Enters:
		record.body = []any{r.Handle, r.Template, motion}
	case Legs:
		record.body = []any{r.Snap, motion}
	case Events:
		record.body = []any{r.Type, values()}
	case Overviews:
		sheet := r.Sheet
		sheet.Counts = slices.Clone(sheet.Counts)
		record.body = []any{sheet}
	case Pieces:
		record.body = []any{string(r.parcel)}
	}
	for r.NextEntry() {
		record.entries = append(record.entries, saidEntry{r.Part, r.Op, values()})
	}
	return record
}

func TestRecordsRoundTrip(t *testing.T) {
	f := gameFormat(t)
	rapid.Check(t, func(t *rapid.T) {
		want, out := drawTickOfRecords(t, f)
		r := RecordReader{Format: f}
		var got []said
		for _, frame := range out {
			r.Open(frame, 0)
			for r.Next() {
				got = append(got, hear(&r))
			}
			equal(t, r.Err(), nil)
		}
		equal(t, got, want)
	})
}

func TestTallyBooksEachFieldAndEveryBit(t *testing.T) {
	f := gameFormat(t)
	rapid.Check(t, func(t *rapid.T) {
		records, out := drawTickOfRecords(t, f)
		want := map[[3]string]int64{}
		expect := func(run Run, typ int, field *codec.Field) {
			want[[3]string{runKinds[run], f.Types.Types[typ].Name, field.Name}] += int64(field.MaxBits)
		}
		for _, record := range records {
			if record.run == Events {
				typ := record.body[0].(int)
				expect(Events, typ, f.Types.Types[typ].Fields[0])
			}
			for _, entry := range record.entries {
				part := f.Parts[entry.part]
				for place := range entry.values {
					expect(record.run, part.Type, part.Fields[place])
				}
			}
		}

		tally := NewTally(f)
		var origin Origin
		var unbooked int64
		for _, frame := range out {
			equal(t, tally.Add(frame, 0, &origin), nil)
			unbooked += 8 * int64(len(frame))
		}
		got := map[[3]string]int64{}
		tally.Each(func(kind, typ, field string, bits int64) {
			unbooked -= bits
			if field != "" && bits != 0 {
				got[[3]string{kind, typ, field}] = bits
			}
		})
		equal(t, got, want)
		equal(t, []int64{unbooked, tally.Unread}, []int64{0, 0})
	})
}

// frameOf returns a frame of tick 9 with one record.
func frameOf(run Run, id uint32, write func(w *bitio.Writer)) []byte {
	var data bitio.Writer
	write(&data)
	var out frames
	fw := FrameWriter{Limit: 1024}
	fw.Begin(&out, 9, -1)
	fw.Add(run, []Item{NewItem(id, &data, 0)})
	fw.End(true)
	return out[0]
}

func TestBadRecordsAreRefused(t *testing.T) {
	f := gameFormat(t)
	const ownersPart, tagPart = 1, 3
	template := func(index uint32, op Op, parts ...int) []byte {
		return frameOf(Templates, index, func(w *bitio.Writer) {
			w.Blob(nil)
			w.Bool(false)
			for _, part := range parts {
				w.Bool(true)
				f.WriteEntry(w, part, op)
			}
			w.Bool(false)
		})
	}
	for want, frame := range map[string][]byte{
		"another kind of message":  {byte(HeroMessage), 9, 0},
		"tick goes backwards":      writeTick(1024, 8, -1, false)[0],
		"tick out of range":        writeTick(1024, f.LastTick()+1, -1, false)[0],
		"unknown strength":         {byte(FrameMessage), 0, 0x29, 0x01, 0, 0x02, 0},
		"enters as 0":              frameOf(Enters, 0, func(w *bitio.Writer) { w.Bits(0b0101, 4) }),
		"plan out of order":        frameOf(Plans, 1, func(w *bitio.Writer) { f.WritePlans(w, []Plan{{Tick: 11}, {Tick: 10}}, 9) }),
		"no operation 6 on part 0": frameOf(Entries, 1, func(w *bitio.Writer) { f.WriteEntry(w, 0, Parcelled+1) }),
		"no operation 0 on part 6": frameOf(Entries, 1, func(w *bitio.Writer) { f.WriteEntry(w, len(f.Parts), Set) }),
		"no event with the number": frameOf(Events, 1, func(w *bitio.Writer) { w.Uint(0, typeOrder) }),
		"overview out of range":    frameOf(Overviews, 0, new(Sheet).Write),
		"past the limit":           template(MaxTemplates, Set),
		"template 1 must only":     template(1, Set, tagPart, tagPart),
		"template 2 must only":     template(2, Set, ownersPart),
		"template 3 must only":     template(3, Drop, tagPart),
	} {
		r := RecordReader{Format: f}
		r.Open(frame, 9)
		for r.Next() {
			hear(&r)
		}
		refused(t, r.Err(), want)
	}
}

func TestAnEarlyFrameGivesOnlyItsCorrections(t *testing.T) {
	var data bitio.Writer
	sent := Correction{Pace: Rest, Pos: [3]int64{4}}
	sent.Write(&data)
	correction := NewItem(7, &data, 0)
	(&Origin{Reach: 5}).Write(&data)
	var out frames
	fw := FrameWriter{Limit: 1024}
	fw.Begin(&out, 9, -1)
	fw.Add(Corrections, []Item{correction})
	fw.Add(Origins, []Item{NewItem(0, &data, int(correction.Bits))})
	fw.End(true)

	r := RecordReader{Format: gameFormat(t)}
	r.Open(out[0], 0)
	equal(t, r.NextCorrection(), true)
	equal(t, []any{r.Handle, r.Correction}, []any{uint32(7), sent})
	equal(t, r.NextCorrection(), false)
	equal(t, []any{r.Err(), r.Origin}, []any{nil, Origin{}})
}
