package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

type genCheck struct {
	Old    string   `arg:"" help:"The clients' schema: a running server, a file that \"gen json\" wrote, or a replay."`
	New    string   `arg:"" help:"The server's schema, likewise."`
	Strict bool     `help:"Also fail if the clients lose anything."`
	Allow  []string `sep:"none" placeholder:"NAME" help:"A type or a field, as the report names it, whose break is intended. Repeat it for several."`
	sourceFlags

	// undecided says that the command failed without a verdict, which CI must be able to tell from a bad one.
	undecided bool
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (g *genCheck) AfterApply() error { return cmp.Or(g.checkSource(g.Old), g.checkSource(g.New)) }

// headings are in the order of the report, worst first.
var headings = []struct {
	effect codec.Effect
	text   string
}{
	{codec.Conflict, "Conflicts, which keep old clients from joining"},
	{codec.Refused, "Commands that are refused"},
	{codec.Lossy, "What old clients lose"},
	{codec.Harmless, "Harmless"},
}

func (g *genCheck) Run(ctx context.Context, to console) error {
	differences, err := g.compare(ctx, to)
	if err == nil {
		_, err = io.WriteString(to.Out, g.report(differences))
	}
	if err != nil {
		g.undecided = true
		return err
	}
	for _, name := range g.Allow {
		if !slices.ContainsFunc(differences, func(d codec.Difference) bool { return d.Effect != codec.Harmless && covers(name, d.Path) }) {
			to.Note("--allow %s names nothing that breaks", printable(name))
		}
	}
	return g.verdict(differences)
}

func (g *genCheck) compare(ctx context.Context, to console) ([]codec.Difference, error) {
	client, err := g.readSchema(ctx, g.Old)
	if err != nil {
		return nil, fmt.Errorf("the old schema: %w", err)
	}
	server, err := g.readSchema(ctx, g.New)
	if err != nil {
		return nil, fmt.Errorf("the new schema: %w", err)
	}
	err = cmp.Or(
		checkEnums(to, client, func(types *codec.Set) []codec.Difference { return types.Differences(server.types) }),
		checkEnums(to, server, client.types.Differences),
	)
	return client.types.Differences(server.types), err
}

// checkEnums speaks up if a conflict depends on whether an enum is held in a string, and the schema may not say.
func checkEnums(to console, s *sourcedSchema, compare func(*codec.Set) []codec.Difference) error {
	if s.age == laterRelease {
		return nil
	}
	textual, err := s.withTextEnums()
	if err != nil {
		return err
	}
	doubtful := conflictsOfOnlyOne(compare(s.types), compare(textual))
	if len(doubtful) == 0 {
		return nil
	}
	doubt := printable(fmt.Sprintf(`which did not say whether the enum of %s is held in a string; save the schema again with this release`, strings.Join(doubtful, ", ")))
	if s.age == firstRelease {
		return fmt.Errorf("%s was written by release 0.1, %s", printable(s.source), doubt)
	}
	to.Note("enums are taken for integers, which may be wrong if %s was written by release 0.1, %s", printable(s.source), doubt)
	return nil
}

// conflictsOfOnlyOne returns the paths that conflict in one of two comparisons, and not in the other.
func conflictsOfOnlyOne(a, b []codec.Difference) (paths []string) {
	counts := map[string]int{}
	for _, d := range slices.Concat(a, b) {
		if d.Effect == codec.Conflict {
			counts[d.Path]++
		}
	}
	for path, count := range counts {
		if count == 1 {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// covers reports whether a path is that of a type or a field, or of a part of it.
func covers(name, path string) bool {
	rest, found := strings.CutPrefix(path, name)
	return found && (rest == "" || rest[0] == '.' || strings.HasPrefix(rest, "[]"))
}

func (g *genCheck) allows(d codec.Difference) bool {
	return slices.ContainsFunc(g.Allow, func(name string) bool { return covers(name, d.Path) })
}

func (g *genCheck) report(differences []codec.Difference) string {
	if len(differences) == 0 {
		return "Old clients play as before: nothing that concerns them has changed.\n"
	}
	var groups []string
	for _, heading := range headings {
		var lines strings.Builder
		for _, d := range differences {
			if d.Effect != heading.effect {
				continue
			}
			lines.WriteString("  - " + printable(d.String()))
			if d.Effect != codec.Harmless && g.allows(d) {
				lines.WriteString(" (allowed)")
			}
			lines.WriteString("\n")
		}
		if lines.Len() > 0 {
			groups = append(groups, heading.text+":\n"+lines.String())
		}
	}
	return strings.Join(groups, "\n")
}

func (g *genCheck) verdict(differences []codec.Difference) error {
	worst := codec.Difference{Effect: codec.Harmless}
	for _, d := range differences {
		if d.Effect > worst.Effect && !g.allows(d) {
			worst = d
		}
	}
	var harm string
	switch {
	case worst.Effect == codec.Conflict:
		harm = "old clients could not join"
	case worst.Effect == codec.Refused:
		harm = "a command of old clients would be refused"
	case worst.Effect == codec.Lossy && g.Strict:
		harm = "old clients would lose something"
	default:
		return nil
	}
	return fmt.Errorf("%s; if that is intended, name each such break, as in --allow %s", harm, printable(worst.Path))
}
