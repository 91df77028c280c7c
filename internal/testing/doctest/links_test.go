package doctest

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	link        = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	inlineCode  = regexp.MustCompile("`[^`]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// indexes says, by folder, which pages may list a page of that folder. One of them has to.
var indexes = map[string][]string{
	"docs":           {"README.md", "docs/reference/README.md"},
	"docs/guides":    {"docs/guides/README.md"},
	"docs/reference": {"docs/reference/README.md"},
}

// checkLinks follows each link within the project, to its heading if it names one. Each page of docs must be in its index.
func checkLinks(m manual) (faults []string) {
	anchors, listed := map[string]bool{}, map[string]bool{}
	for _, p := range m.pages {
		for _, h := range heading.FindAllStringSubmatch(p.prose, -1) {
			anchors[p.file+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")] = true
		}
	}
	for _, p := range m.pages {
		for _, l := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(p.prose, ""), -1) {
			target := p.file
			if l[1] != "" {
				target = path.Join(path.Dir(p.file), l[1])
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil && target != p.file {
				faults = append(faults, p.file+": there is no "+target)
			} else if l[2] != "" && path.Ext(target) == ".md" && !anchors[target+"#"+l[2]] {
				faults = append(faults, p.file+": "+target+" has no heading #"+l[2])
			}
			listed[target] = listed[target] || slices.Contains(indexes[path.Dir(target)], p.file)
		}
	}
	for _, p := range m.pages {
		if index := indexes[path.Dir(p.file)]; index != nil && !listed[p.file] && !slices.Contains(index, p.file) {
			faults = append(faults, p.file+": "+index[0]+" does not list it")
		}
	}
	return faults
}
