package codec

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParsedSetEqualsDeclaredAndSkips(t *testing.T) {
	set := mustSet(t, mustDeclare[everything](t, "B"), mustDeclare[struct{}](t, "A"))
	parsed, err := Parse(set.Describe())
	if err != nil {
		t.Fatal(err)
	}
	if found := set.Differences(parsed); len(found) > 0 || !bytes.Equal(parsed.Describe(), set.Describe()) {
		t.Fatalf("parsed as %s (differences: %v)", parsed.Describe(), found)
	}
	rapid.Check(t, func(t *rapid.T) {
		v := drawEverything(t)
		for i, f := range parsed.Types[1].Fields {
			declared := set.Types[1].Fields[i]
			w, _ := encode(declared, v)
			r := reader(w.Bytes())
			if f.Skip(r); r.Pos() != w.Len() || f.MaxBits != declared.MaxBits || f.HasRefs != declared.HasRefs {
				t.Fatalf("%s: skipped %d of %d bits with %+v", f.Name, r.Pos(), w.Len(), f)
			}
		}
	})
}

// withField returns the description of a component T with one field, V.
func withField(keys string) string {
	return `{"types":[{"name":"T","kind":"component","fields":[{"name":"V",` + keys + `}]}]}`
}

func TestParseRefusesBadDescriptions(t *testing.T) {
	const list = `"type":"list","len":1000,"of":`
	for in, want := range map[string]string{
		``:                                             "EOF",
		`null`:                                         "no list of types",
		`{"types":[]} x`:                               "something follows",
		strings.Repeat(" ", 1<<20+1):                   "above the limit of 1048576",
		`{"types":[{"name":"T","kind":"?"}]}`:          `T: unknown kind "?"`,
		`{"types":[{"name":"\n"}]}`:                    "must be printable",
		withField(`"type":"complex"`):                  `T: V: unknown type "complex"`,
		withField(`"type":"bool","colour":1`):          `unknown field "colour"`,
		withField(`"type":"bool","len":1`):             "does not belong to type bool",
		withField(`"type":"bool","band":9`):            "band 9 is outside",
		withField(`"type":"angle","bits":-1`):          "angle has -1 bits",
		withField(`"type":"quat","bits":64`):           "quat has 64 bits",
		withField(`"type":"float","bits":16`):          "32 or 64 bits",
		withField(`"type":"enum"`):                     "enum has no names",
		withField(`"type":"string","len":-1`):          "len must be above zero",
		withField(`"type":"list","len":1`):             "what its items are",
		withField(list + `{"type":"struct"}`):          "no replicated fields",
		withField(`"type":"int","min":"2","max":"1"`):  "not a range",
		withField(`"type":"int","min":"-0","max":"1"`): "not a range",
		withField(`"type":"struct","fields":[null]`):   "a field is null",
		withField(list + `{"name":"x","type":"bool"}`): "its items have a name",
		withField(`"type":"fixed","bits":64,"min":"0","max":"1","step":"1","scale":"0"`):    "above zero",
		withField(list + `{` + list + `{` + list + `{"type":"bool"}}}`):                     "limit of 1 MiB",
		withField(strings.Repeat(list+"{", 5000) + strings.Repeat("}", 5000)):               "nested more than 16",
		strings.Replace(withField(`"type":"bool","to":"owner"`), "component", "command", 1): "only a component's field",
		`{"types":[{"name":"B","kind":"event"},{"name":"A","kind":"event"}]}`:               "A is out of order",
		`{"types":[{"name":"A","kind":"event"},{"name":"A","kind":"event"}]}`:               "two types are named A",
	} {
		if _, err := Parse([]byte(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: error is %v, want %s", in, err, want)
		}
	}
}

func TestDifferencesSayWhichSideHasWhat(t *testing.T) {
	type part struct{ A, B bool }
	type client struct {
		Ore   float64 `net:"min=0,max=5000,step=0.5,to=owner"`
		Parts []part  `net:"len=3"`
		Old   bool
		Drift float32 `net:"tolerance=1"`
	}
	type server struct {
		Ore   float64                    `net:"min=0,max=5000,step=1/3,band=high"`
		Parts []struct{ B, A, New bool } `net:"len=4"`
		Drift float32                    `net:"tolerance=2"`
	}
	event := *mustDeclare[uint8](t, "Hit")
	event.Kind = Event
	own := mustSet(t, mustDeclare[client](t, "Cargo"), mustDeclare[bool](t, "Mine"), &event)
	served := mustSet(t, mustDeclare[server](t, "Cargo"), mustDeclare[bool](t, "Yours"), mustDeclare[uint8](t, "Hit"))
	want := []Difference{
		{"Cargo.Ore", Lossy, "the client expects it to owner, and the server sends it to everyone up to band 0"},
		{"Cargo.Ore", Harmless, "the client has float64 from 0 to 5000 in steps of 0.5, the server has float64 from 0 to 5000 in steps of 1/3"},
		{"Cargo.Parts", Harmless, "the client has list of up to 3 items, the server has list of up to 4 items"},
		{"Cargo.Parts[].New", Harmless, "only the server has this field, so the client skips it"},
		{"Cargo.Old", Lossy, "the server lacks this field, so the client has its default"},
		{"Hit", Conflict, "the client has it as event, the server as component"},
		{"Mine", Lossy, "the server lacks this component, so it never arrives"},
		{"Yours", Harmless, "only the server has this component, so the client skips it"},
	}
	if got := own.Differences(served); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	const conflict = "the schemas conflict: Hit: the client has it as event, the server as component"
	if _, err := own.Adapt(served, nil); err == nil || err.Error() != conflict {
		t.Errorf("got  %v\nwant %s", err, conflict)
	}
}

func TestALongListOfConflictsIsCutShort(t *testing.T) {
	var components, events []*Type
	for i := range 25 {
		names := Names{Name: fmt.Sprint("T", i)}
		components = append(components, &Type{Names: names, Kind: Component})
		events = append(events, &Type{Names: names, Kind: Event})
	}
	_, err := mustSet(t, components...).Adapt(mustSet(t, events...), nil)
	if err == nil || !strings.HasSuffix(err.Error(), "; and 5 more") {
		t.Errorf("25 conflicts gave %v", err)
	}
}

// TestDocumentedExample holds the format to the example in the manual.
func TestDocumentedExample(t *testing.T) {
	type cargo struct {
		Ore   float64 `net:"min=0,max=5000,step=0.5,to=owner"`
		Drift int32
		Tags  []string `net:"len=4|8,band=high"`
	}
	typ := mustDeclare[cargo](t, "Cargo")
	all, _ := encode(typ.Fields[0], &cargo{Ore: 12.5})
	for _, f := range typ.Fields[1:] {
		w, _ := encode(f, &cargo{Drift: -70, Tags: []string{"hi"}})
		all.Copy(w.Bytes(), 0, w.Len())
	}
	doc, err := os.ReadFile("../../../docs/reference/wire-values.md")
	if err != nil {
		t.Fatal(err)
	}
	squeezed := strings.Join(strings.Fields(string(doc)), "")
	for _, want := range []string{string(mustSet(t, typ).Describe()), fmt.Sprintf("%dbits:`%x`", all.Len(), all.Bytes())} {
		if !strings.Contains(squeezed, want) {
			t.Errorf("the manual lacks %s", want)
		}
	}
}

// FuzzParse checks that a description that parses is stable, and safe to skip by.
func FuzzParse(f *testing.F) {
	f.Add(mustSet(f, mustDeclare[everything](f, "T")).Describe(), []byte("some bytes to skip"))
	f.Add([]byte(withField(`"type":"list","len":9,"of":{"type":"varint","min":"-1","max":"7"}`)), []byte{0xff, 0xff})
	f.Add([]byte(withField(`"type":"fixed","bits":32,"min":"-7","max":"9","step":"2","scale":"10"`)), []byte{1})
	f.Fuzz(func(t *testing.T, description, values []byte) {
		set, err := Parse(description)
		if err != nil {
			return
		}
		again, err := Parse(set.Describe())
		if err != nil || len(set.Differences(again)) > 0 {
			t.Fatalf("%s does not parse to itself (error: %v)", set.Describe(), err)
		}
		for _, typ := range set.Types {
			for _, field := range typ.Fields {
				r := reader(values)
				if field.Skip(r); r.Err() == nil && r.Pos() == 0 {
					t.Fatalf("%s.%s takes no bits", typ.Name, field.Name)
				}
			}
		}
	})
}
