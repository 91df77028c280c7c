package doctest

import (
	"fmt"
	"strings"
	"testing"
)

// Each case is a page, with ~~~ for its fences. One that is wrong has the start of its fault, after the page's name.
var cases = map[string][]struct{ page, fault string }{
	"go": {
		{"~~~go\ntype T struct{ n int }\nfunc (T) M() int { … }\nv := T{}\n~~~\n~~~go\nv.n = v.M()\nserver.Options{}\n~~~", ""},
		{"~~~go\nfor i := 0; i < 3; i++ {\n\ts.Spawn(nil, geom.V(0, 0))\n}\nreturn err\n~~~", ""},
		{"text\n~~~go\n\ns.NoSuch()\n~~~", ":4: s.NoSuch undefined"},
		{"~~~go\ns.Spawn(nil, geom.Vec2{})\n~~~", ":2: cannot use"},
		{"~~~go\nserver.Options{NoSuch: 1}\n~~~", ":2: unknown field"},
		{"~~~go\nv := 1\n~~~\n~~~go\nv = \"\"\n~~~", ":5: cannot use"},
		{"~~~go\nv++\n~~~", ":2: undefined: v"}, // another page has one
		{"~~~go\nv := …\n~~~", ":2: expected operand"},
		{"~~~go\nvar h wire.Hello\n~~~", ":2: undefined: wire"},
		{"~~~go\npackage main\nvar v geom.Vec2\n~~~", ":3: undefined: geom"},
		{"~~~go\npackage main\nfunc f() { v := 1 }\n~~~", ":3: declared and not used"},
		{"- a list\n  ~~~go\n  noSuch()\n  ~~~", ":3: undefined"},
		{"<!-- quote: LICENSE -->\n~~~go\nMIT License\n~~~", ":3: LICENSE is not in a package"},
	},
	"scripts": {
		{"~~~ts\nimport { Client } from \"dunlin\";\nconst a = 1;\n~~~\n~~~ts\nimport { Client } from \"dunlin\";\nconst b: number = a;\n~~~", ""},
		{"~~~js\nconst twice = (n) => 2 * n;\n~~~", ""},
		{"~~~ts\nconst twice = (n) => 2 * n;\n~~~", ":2: Parameter 'n'"},
		{"~~~ts\nimport { noSuch } from \"dunlin\";\n~~~", ":2: Module"},
		{"text\n~~~js\n\nc.noSuch();\n~~~", ":4: Property 'noSuch'"},
		{"~~~html\n<p>\n<script type=\"module\">\nc.update(\"now\");\n</script>\n~~~", ":4: Argument of type"},
	},
	"c": {
		{"~~~c\nstatic int twice(int n) { return 2 * n; }\n~~~\n~~~c\nint n = twice(1);\n~~~\n~~~c\nprintf(\"%d\", n);\n~~~", ""},
		{"text\n~~~c\n\ndunlin_no_such();\n~~~", ":4:"},
		{"~~~c\nint *n = \"text\";\n~~~", ":2:"},
	},
	"blocks": {
		{"<!-- quote: LICENSE -->\n~~~text\nMIT License\n~~~\n<!-- unchecked: it needs Unreal -->\n~~~cpp\n~~~", ""},
		{"<!-- quote: LICENSE -->\n~~~text\nMIT\n~~~", ":3: LICENSE does not have"},
		{"<!-- quote: no-such -->\n~~~go\n~~~", ":3: open"},
		{"~~~golang\n~~~", ":2: nothing checks"},
		{"<!-- unchecked: for another block -->\ntext\n~~~cpp\n~~~", ":4: nothing checks"},
		{"<!-- unchecked: it is hard -->\n~~~go\n~~~", ":3: go can be checked"},
		{"~~~\nv := 1\n~~~", ":2: this looks like code"},
	},
	"links": {
		{"## A `b`, c\n[a](LICENSE) [b](#a-b-c) `[c](no-such)`", ""},
		{"[a](no-such.md)", ": there is no no-such.md"},
		{"[a](#no-such)", ": case2.md has no heading"},
	},
}

func TestChecksFindFaults(t *testing.T) {
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var m manual
			for i, c := range cases[name] {
				p, err := parsePage(fmt.Sprintf("case%d.md", i), c.page)
				if err != nil {
					t.Fatal(err)
				}
				m.pages = append(m.pages, p)
			}
			faults, err := check(t, m)
			if err != nil || len(faults) == 0 {
				t.Fatalf("found no fault, with the error %v", err)
			}
			found := strings.Join(faults, "\n")
			for i, c := range cases[name] {
				if strings.Contains(found, m.pages[i].file+c.fault) != (c.fault != "") {
					t.Errorf("case %d should have the fault %q, but these were found:\n%s", i, c.fault, found)
				}
			}
		})
	}
}

func TestAPageThatTheReadmeOmitsIsAFault(t *testing.T) {
	if faults := checkLinks(manual{pages: []page{{file: "docs/new.md"}}}); len(faults) != 1 {
		t.Errorf("found %q", faults)
	}
}

func TestAPageThatItsFoldersIndexOmitsIsAFault(t *testing.T) {
	for _, folder := range []string{"docs/guides", "docs/reference"} {
		index, listed, omitted := folder+"/README.md", folder+"/views.md", folder+"/testing.md"
		faults := checkLinks(manual{pages: []page{
			{file: "README.md", prose: "[a](" + omitted + ")"},
			{file: index, prose: "[a](views.md)"},
			{file: listed, prose: "[a](testing.md)"},
			{file: omitted},
		}})
		if want := omitted + ": " + index + " does not list it"; len(faults) != 1 || faults[0] != want {
			t.Errorf("found %q, and not just %q", faults, want)
		}
	}
}

func TestAnOpenFenceIsAnError(t *testing.T) {
	if _, err := parsePage("a.md", "~~~go\nv := 1\n"); err == nil {
		t.Error("it was taken for a page")
	}
}
