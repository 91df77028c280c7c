package mapfile

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*?\bencoding\s*=\s*["']([^"']+)["']`)

// readText decodes a file from the encoding that its XML declaration names, or else from the given one.
func readText(r *bufio.Reader, encoding string) (string, error) {
	head, _ := r.Peek(512) // an error comes again on reading
	declaration := xmlDeclaration.FindSubmatch(head)
	if declaration == nil {
		text, err := levelFile.Read(r, textfile.Encoding(encoding))
		if errors.Is(err, textfile.ErrEncoding) {
			return "", fmt.Errorf("%w (in Go, Options.Encoding)", err)
		}
		return text, err
	}

	declared := string(declaration[1])
	if strings.HasPrefix(strings.ToLower(declared), "utf-16") {
		// In UTF-16 the declaration would not have matched. Browsers take such a file for UTF-8 too.
		declared = "UTF-8"
	}
	if err := textfile.Encoding(declared).Check(); err != nil {
		return "", textfile.ErrorAt(1, "in the XML declaration, %w", err)
	}
	text, err := levelFile.Read(r, textfile.Encoding(declared))
	if errors.Is(err, textfile.ErrEncoding) {
		return "", textfile.ErrorAt(textfile.LineOf(err), "%w %s; correct the XML declaration, which --encoding does not override",
			textfile.ErrEncoding, textfile.Show(declared))
	}
	return text, err
}
