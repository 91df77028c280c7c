package cluster

import (
	"fmt"
	"strings"

	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

// A full subject is a match's prefix and an ending. An ending is one of two words, or else a word
// and a number. So a subject can be read from the right in only one way, and no two matches share one.

// nameSubject is where worlds claim their match's name.
const nameSubject = "name"

// prefixOfMatch keeps the dots of a name, which a client may have chosen, and escapes all else that means something to NATS.
func prefixOfMatch(match string) string {
	var prefix strings.Builder
	prefix.WriteString("dunlin.")
	for part := range strings.SplitSeq(match, ".") {
		if part == "" {
			prefix.WriteByte('~')
		}
		for _, b := range []byte(part) {
			if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '-' || b == '_' {
				prefix.WriteByte(b)
			} else {
				fmt.Fprintf(&prefix, "%%%02X", b)
			}
		}
		prefix.WriteByte('.')
	}
	return prefix.String()
}

// prefixOfSubject takes the ending off a full subject, or off its wildcard.
func prefixOfSubject(subject string) string {
	parts := strings.Split(subject, ".")
	ending := 2
	if last := parts[len(parts)-1]; last == trunk.WorldSubject || last == nameSubject {
		ending = 1
	}
	return strings.Join(parts[:max(0, len(parts)-ending)], ".") + "."
}

// wildcard returns one subject for all that a gateway hears of a world. A world's own subjects stay as they are.
func wildcard(prefix, subject string) string {
	if strings.Contains(subject[len(prefix):], ".") {
		return prefix + "*.*"
	}
	return subject
}
