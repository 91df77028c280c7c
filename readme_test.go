package dunlin_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestReadmeQuotesHello(t *testing.T) {
	readme := read(t, "README.md")
	for _, path := range []string{"game/game.go", "server/main.go", "client/main.go"} {
		if !strings.Contains(readme, "```go\n"+read(t, "examples/hello/"+path)+"```") {
			t.Errorf("README.md does not quote examples/hello/%s as it is", path)
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	readme, link := read(t, "README.md"), regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	for _, page := range append(pages, "README.md") {
		if page != "README.md" && !strings.Contains(readme, "("+filepath.ToSlash(page)+")") {
			t.Errorf("README.md does not list %s", page)
		}
		prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(read(t, page), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
