package textfile

import (
	"slices"
	"strings"
)

// Blanks is the separator that stands for any run of spaces and tabs.
const Blanks = ' '

// Separators is in order of trust: commas and spaces also occur inside cells.
const Separators = ";\t|, "

// MaxRowBytes is the longest row of a table.
const MaxRowBytes = 64 << 10

// Cursor is the start of a line, with all the text from there on.
//
// encoding/csv does not fit here: it knows neither runs of blanks nor padding
// after a closing quote, and cannot read one line with several separators.
type Cursor struct {
	Text string
	Line int
}

// Done reports whether no text is left.
func (c Cursor) Done() bool { return c.Text == "" }

// Peek returns the line at c.
func (c Cursor) Peek() string {
	line, _, _ := strings.Cut(c.Text, "\n")
	return line
}

// Skip returns the line after c.
func (c Cursor) Skip() Cursor {
	_, rest, _ := strings.Cut(c.Text, "\n")
	return Cursor{rest, c.Line + 1}
}

// Split returns the trimmed cells of the row at c, stored in buf, and the start
// of the next row. A quoted cell may span lines.
func (c Cursor) Split(sep byte, buf []string) ([]string, Cursor, error) {
	cells, s := buf[:0], c.Text
	padding := " \t"
	if sep == '\t' {
		padding = " "
	}
	endsCell := func(b byte) bool { return b == sep || b == '\n' || sep == Blanks && b == '\t' }
	for {
		s = strings.TrimLeft(s, padding)
		end := 0
		if strings.HasPrefix(s, `"`) {
			room := max(0, MaxRowBytes-(len(c.Text)-len(s)))
			if end = closingQuote(s[:min(len(s), room)]); end < 0 {
				return nil, c, ErrorAt(c.Line, "the quote that opens %s is not closed within %d KiB", Show(s), MaxRowBytes>>10)
			}
			cells = append(cells, strings.TrimSpace(strings.ReplaceAll(s[1:end], `""`, `"`)))
			if s = s[end+1:]; sep != Blanks {
				s = strings.TrimLeft(s, padding)
			}
			if s != "" && !endsCell(s[0]) {
				return nil, c, ErrorAt(c.Line, `%s follows a closing quote; write a quote inside a cell as ""`, Show(Cursor{Text: s}.Peek()))
			}
		} else {
			for end < len(s) && !endsCell(s[end]) {
				end++
			}
			if end > 0 || sep != Blanks {
				cells = append(cells, strings.TrimSpace(s[:end]))
			}
			s = s[end:]
		}
		if s == "" || s[0] == '\n' {
			s = strings.TrimPrefix(s, "\n")
			return cells, Cursor{s, c.Line + strings.Count(c.Text[:len(c.Text)-len(s)], "\n")}, nil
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

// SplitLine returns the cells of one line, or none if its quotes do not match.
func SplitLine(line string, sep byte) []string {
	cells, _, err := Cursor{Text: line}.Split(sep, nil)
	if err != nil {
		return nil
	}
	return cells
}

// IsEmpty reports whether a line holds only separators and empty cells, or is
// the code fence or rule that comes along when a table is copied from a page.
func IsEmpty(line string) bool {
	rest := strings.TrimLeft(line, Separators+"\"\u00a0")
	return rest == "" || strings.HasPrefix(line, "```") && !strings.ContainsAny(line, Separators) ||
		strings.HasPrefix(rest, "--") && strings.Trim(rest, Separators+"-") == ""
}

// CutComment returns the text of a comment line.
func CutComment(line string) (string, bool) {
	line = strings.TrimLeft(line, " \t")
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "%") || strings.HasPrefix(line, "//") {
		return strings.TrimLeft(line, "#%/"), true
	}
	return line, false
}

// TrimEnd drops the empty cells that trailing separators leave.
func TrimEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Filled returns a copy of the cells that are not empty.
func Filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(s string) bool { return s == "" })
}

// CutSepLine reads the "sep=;" line that Excel understands.
func CutSepLine(line string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep=")
	if !ok || rest == "" || strings.Trim(rest[1:], Separators+`"`) != "" {
		return "", false
	}
	return rest[:1], true
}
