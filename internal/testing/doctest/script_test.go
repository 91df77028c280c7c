package doctest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A script is a module made of a page's blocks, and where each of its lines came from.
type script struct {
	lines, origins []string
	imported       map[string]bool
}

func (s *script) add(code, file string, line int) {
	for i, text := range strings.Split(strings.TrimSuffix(code, "\n"), "\n") {
		s.lines = append(s.lines, text)
		s.origins = append(s.origins, fmt.Sprintf("%s:%d", file, line+i))
	}
}

var (
	importLine = regexp.MustCompile(`(?m)^[ \t]*import (type )?(?:\{(.*)\}|(.*)) from (".*");?`)
	exported   = regexp.MustCompile(`(?m)^export (?:declare )?(?:const|function|class) (\w+)`)
)

// hoist adds a block's imports, less the names that the script has already.
func (s *script) hoist(b block) {
	for i, line := range strings.Split(b.code, "\n") {
		m := importLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		for name := range strings.SplitSeq(m[2]+m[3], ",") {
			if name = strings.TrimSpace(name); s.imported[name+m[4]] {
				continue
			}
			s.imported[name+m[4]], s.imported[name] = true, true
			if m[2] != "" {
				name = "{ " + name + " }"
			}
			s.add("import "+m[1]+name+" from "+m[4]+";", b.file, b.line+i)
		}
	}
}

// newScript nests each block in the one before, so that it sees their names and may declare them again.
func newScript(blocks []block, contexts ...block) *script {
	s := &script{imported: map[string]bool{}}
	for _, b := range blocks {
		s.hoist(b)
	}
	for _, c := range contexts {
		for _, m := range exported.FindAllStringSubmatch(c.code, -1) {
			if !s.imported[m[1]] {
				s.imported[m[1]] = true
				s.add(fmt.Sprintf(`import { %s } from "./%s.js";`, m[1], strings.TrimSuffix(filepath.Base(c.file), ".ts")), c.file, 1)
			}
		}
	}
	for _, b := range blocks {
		s.add("{", b.file, b.line)
		s.add(strings.ReplaceAll(importLine.ReplaceAllString(b.code, ""), "…", ";"), b.file, b.line)
	}
	last := blocks[len(blocks)-1]
	s.add(strings.Repeat("}", len(blocks))+" export {};", last.file, last.line)
	return s
}

// needsAnnotations lists the complaints that plain JavaScript is spared: an implicit any, and a possible null.
var needsAnnotations = []string{"7005", "7006", "7031", "7034", "2531", "18047"}

var diagnostic = regexp.MustCompile(`^(.+)\((\d+),\d+\): error TS(\d+): (.*)`)

// checkScripts has one run of tsc check all TypeScript and JavaScript against the client's source.
func checkScripts(m manual, folder string) ([]string, error) {
	scripts := map[string]*script{}
	var files []string
	for i, p := range m.pages {
		for _, language := range []string{"ts", "js"} {
			var blocks []block
			for _, b := range p.in(language) {
				if b.quotes != "" {
					files = append(files, filepath.Join(root, b.quotes))
				} else {
					blocks = append(blocks, b)
				}
			}
			if len(blocks) == 0 {
				continue
			}
			name := fmt.Sprintf("page%d-%s.%[2]s", i, language)
			scripts[name] = newScript(blocks, m.context(p.file, "ts"), m.context("common", "ts"))
			files = append(files, name)
			if err := os.WriteFile(filepath.Join(folder, name), []byte(strings.Join(scripts[name].lines, "\n")), 0o600); err != nil {
				return nil, err
			}
		}
	}
	out, failure := runTSC(folder, files)
	var faults []string
	understood := false
	for line := range strings.Lines(out) {
		d := diagnostic.FindStringSubmatch(line)
		if d == nil {
			continue
		}
		understood = true
		if filepath.Ext(d[1]) == ".js" && slices.Contains(needsAnnotations, d[3]) {
			continue
		}
		origin := d[1] + ":" + d[2]
		if s := scripts[filepath.Base(d[1])]; s != nil {
			n, _ := strconv.Atoi(d[2]) // the pattern admits only digits
			origin = s.origins[n-1]
		}
		faults = append(faults, origin+": "+d[4])
	}
	if failure != nil && !understood {
		return nil, fmt.Errorf("tsc: %w\n%s", failure, out)
	}
	return faults, nil
}

var tsc = filepath.Join(root, "web/node_modules/typescript/bin/tsc")

func runTSC(folder string, files []string) (string, error) {
	config, err := json.Marshal(map[string]any{
		"extends": filepath.Join(root, "web/tsconfig.json"),
		"include": []string{},
		"files":   files,
		"compilerOptions": map[string]any{
			"noUnusedLocals": false,
			"rootDirs":       []string{folder, filepath.Join(root, contexts)},
			"typeRoots":      []string{filepath.Join(root, "web/node_modules/@types")},
		},
	})
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(folder, "tsconfig.json"), config, 0o600); err != nil {
		return "", err
	}
	run := exec.Command("node", tsc, "--pretty", "false", "--project", folder)
	run.Dir = root
	out, err := run.CombinedOutput()
	return string(out), err
}
