package doctest

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

var (
	cFunction = regexp.MustCompile(`(?m)^\w[\w *]* \**\w+\([^;]*\)\s*\{`)
	cError    = regexp.MustCompile(`(?m)^.*\berror: .*$`)
)

// checkC compiles each page's C against the library's header. A block that defines a function stands at the top
// of the file. Any other is statements, nested in those of the block before.
func checkC(m manual) (faults []string, err error) {
	for _, p := range m.pages {
		var top, body, end string
		for _, b := range p.in("c") {
			text := fmt.Sprintf("#line %d %q\n%s", b.line, b.file, strings.ReplaceAll(b.code, "…", ";"))
			switch {
			case b.quotes != "":
				found, err := compileC(fmt.Sprintf("#include %q\n", b.quotes))
				if err != nil {
					return nil, err
				}
				faults = append(faults, found...)
			case cFunction.MatchString(b.code):
				top += text
			default:
				body, end = body+"{\n"+text, end+"}"
			}
		}
		if top+body == "" {
			continue
		}
		head := ""
		for _, c := range []block{m.context("common", "h"), m.context(p.file, "h")} {
			head += fmt.Sprintf("#line 1 %q\n%s", c.file, c.code)
		}
		found, err := compileC(head + top + "int fragments(void) {\n" + body + end + "return 0; }\n")
		if err != nil {
			return nil, err
		}
		faults = append(faults, found...)
	}
	return faults, nil
}

func compileC(source string) (faults []string, err error) {
	cc := exec.Command("cc", "-fsyntax-only", "-Wall", "-Werror", "-Wno-unused", "-I.", "-Icapi", "-xc", "-")
	cc.Dir, cc.Stdin = root, strings.NewReader(source)
	out, err := cc.CombinedOutput()
	if faults = cError.FindAllString(string(out), -1); err != nil && faults == nil {
		return nil, fmt.Errorf("cc: %w\n%s", err, out)
	}
	return faults, nil
}
