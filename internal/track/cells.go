package track

import (
	"slices"
	"strings"
)

// blanks, as a separator, stands for any run of spaces and tabs.
const blanks = ' '

// separators is in order of trust: commas and spaces also occur inside cells.
const separators = ";\t|, "

// cursor is the start of a line, with all the text from there on.
//
// encoding/csv does not fit here: it knows neither runs of blanks nor padding
// after a closing quote, and cannot read one line with several separators.
type cursor struct {
	text string
	line int
}

func (c cursor) done() bool { return c.text == "" }

// peek returns the line at c.
func (c cursor) peek() string {
	line, _, _ := strings.Cut(c.text, "\n")
	return line
}

// skip returns the line after c.
func (c cursor) skip() cursor {
	_, rest, _ := strings.Cut(c.text, "\n")
	return cursor{rest, c.line + 1}
}

// split returns the trimmed cells of the row at c, stored in buf, and the start
// of the next row. A quoted cell may span lines.
func (c cursor) split(sep byte, buf []string) ([]string, cursor, error) {
	cells, s := buf[:0], c.text
	padding := " \t"
	if sep == '\t' {
		padding = " "
	}
	endsCell := func(b byte) bool { return b == sep || b == '\n' || sep == blanks && b == '\t' }
	for {
		s = strings.TrimLeft(s, padding)
		end := 0
		if strings.HasPrefix(s, `"`) {
			room := max(0, maxLineBytes-(len(c.text)-len(s)))
			if end = closingQuote(s[:min(len(s), room)]); end < 0 {
				return nil, c, errorAt(c.line, "the quote that opens %s is not closed within %d KiB", show(s), maxLineBytes>>10)
			}
			cells = append(cells, strings.TrimSpace(strings.ReplaceAll(s[1:end], `""`, `"`)))
			if s = s[end+1:]; sep != blanks {
				s = strings.TrimLeft(s, padding)
			}
			if s != "" && !endsCell(s[0]) {
				return nil, c, errorAt(c.line, `%s follows a closing quote; write a quote inside a cell as ""`, show(cursor{text: s}.peek()))
			}
		} else {
			for end < len(s) && !endsCell(s[end]) {
				end++
			}
			if end > 0 || sep != blanks {
				cells = append(cells, strings.TrimSpace(s[:end]))
			}
			s = s[end:]
		}
		if s == "" || s[0] == '\n' {
			s = strings.TrimPrefix(s, "\n")
			return cells, cursor{s, c.line + strings.Count(c.text[:len(c.text)-len(s)], "\n")}, nil
		}
		s = s[1:]
	}
}

// closingQuote returns the index of the quote that matches s[0], or -1.
func closingQuote(s string) int {
	for i := 1; i < len(s); i += 2 {
		n := strings.IndexByte(s[i:], '"')
		if n < 0 {
			break
		}
		if i += n; i+1 == len(s) || s[i+1] != '"' {
			return i
		}
	}
	return -1
}

// splitLine returns the cells of one line, or none if its quotes do not match.
func splitLine(line string, sep byte) []string {
	cells, _, err := cursor{text: line}.split(sep, nil)
	if err != nil {
		return nil
	}
	return cells
}

// isEmpty reports whether a line holds only separators and empty cells, or is
// the code fence or rule that comes along when a table is copied from a page.
func isEmpty(line string) bool {
	rest := strings.TrimLeft(line, separators+"\"\u00a0")
	return rest == "" || strings.HasPrefix(line, "```") && !strings.ContainsAny(line, separators) ||
		strings.HasPrefix(rest, "--") && strings.Trim(rest, separators+"-") == ""
}

// cutComment returns the text of a comment line.
func cutComment(line string) (string, bool) {
	line = strings.TrimLeft(line, " \t")
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "%") || strings.HasPrefix(line, "//") {
		return strings.TrimLeft(line, "#%/"), true
	}
	return line, false
}

// trimEnd drops the empty cells that trailing separators leave.
func trimEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// filled returns a copy of the cells that are not empty.
func filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(s string) bool { return s == "" })
}
