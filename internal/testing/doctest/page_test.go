package doctest

import (
	"fmt"
	"regexp"
	"strings"
)

// A block is fenced code in a page, or a file that stands behind one.
type block struct {
	file     string // relative to the root, with slashes
	line     int    // of the first line of code
	language string
	code     string
	quotes   string // the file that it claims to be part of, if any
	excuse   string // why no compiler can check it, if none can
}

func (b block) fault(format string, args ...any) string {
	return fmt.Sprintf("%s:%d: %s", b.file, b.line, fmt.Sprintf(format, args...))
}

// A page is a Markdown file.
type page struct {
	file   string
	blocks []block
	prose  string // all that is not in a block
}

var (
	fence = regexp.MustCompile("^([ \t>]*)(```+|~~~+) *([^ `]*)[^`]*$")
	note  = regexp.MustCompile(`^\s*<!-- (quote|unchecked): (.+) -->$`)
)

func parsePage(file, text string) (page, error) {
	p := page{file: file}
	var b block
	var margin, open string
	for i, line := range strings.Split(text, "\n") {
		m := fence.FindStringSubmatch(line)
		switch {
		case open == "" && m != nil:
			margin, open = m[1], m[2]
			b.file, b.line, b.language = file, i+2, m[3]
		case open == "":
			p.prose += line + "\n"
			if n := note.FindStringSubmatch(line); n != nil && n[1] == "quote" {
				b.quotes = n[2]
			} else if n != nil {
				b.excuse = n[2]
			} else if strings.TrimSpace(line) != "" {
				b = block{} // a note holds only for a block that comes right after it
			}
		case m != nil && m[3] == "" && strings.HasPrefix(m[2], open):
			p.blocks = append(p.blocks, b)
			b, open = block{}, ""
		default:
			b.code += strings.TrimPrefix(line, margin) + "\n"
		}
	}
	if open != "" {
		return p, fmt.Errorf("%s:%d: the block has no end", file, b.line)
	}
	return p, nil
}

var (
	moduleScript = regexp.MustCompile(`(?s)<script type="?module"?>(.*?)</script>`)
	codeLike     = regexp.MustCompile(`(?m) := |^\s*(func|import|const|#include) `)
)

// in returns the page's blocks in one language. The scripts of an HTML block count as JavaScript.
func (p page) in(language string) (found []block) {
	for _, b := range p.blocks {
		if b.language == language {
			found = append(found, b)
		}
		if b.language == "html" && language == "js" {
			for _, at := range moduleScript.FindAllStringSubmatchIndex(b.code, -1) {
				line := b.line + strings.Count(b.code[:at[2]], "\n")
				found = append(found, block{file: b.file, line: line, language: "js", code: b.code[at[2]:at[3]] + "\n"})
			}
		}
	}
	return found
}

// labelFault keeps a block from slipping past the compilers by its label.
func labelFault(b block) string {
	switch b.language {
	case "go", "ts", "js", "c", "html":
		if b.excuse != "" {
			return b.fault("%s can be checked, so it has no excuse", b.language)
		}
	case "":
		if codeLike.MatchString(b.code) {
			return b.fault("this looks like code: name its language, or label it text")
		}
	case "text", "sh", "csv", "json", "yaml":
	default:
		if b.excuse == "" && b.quotes == "" {
			return b.fault("nothing checks %q: label it go, ts, js or c, or put <!-- unchecked: WHY --> before it", b.language)
		}
	}
	return ""
}

// quoted reports whether code is a run of whole lines of a file, at any depth of indentation.
func quoted(code, file string) bool {
	flush := func(s string) string { return "\n" + indentation.ReplaceAllString(s, "") }
	return strings.Contains(flush(file), flush(code))
}

var indentation = regexp.MustCompile(`(?m)^[\t ]+`)
