package cluster

import (
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

func TestNoMatchReachesAnothersSubjects(t *testing.T) {
	pieces := rapid.SampledFrom([]string{".", ".", "*", ">", "~", "%2A", " ", "\r\n", `"`, "world", "name", "region", "gateway", "1"})
	names := rapid.Map(rapid.SliceOfN(pieces, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		match, other := names.Draw(t, "match"), names.Draw(t, "other")
		prefix := prefixOfMatch(match)
		if match != other && prefix == prefixOfMatch(other) {
			t.Fatalf("both have the prefix %s", prefix)
		}
		for _, ending := range []string{trunk.WorldSubject, nameSubject, trunk.GatewaySubject(1), trunk.RegionSubject(1)} {
			subject := prefix + ending
			if !natsserver.IsValidLiteralSubject(subject) || strings.ContainsAny(subject, " \r\n\"") {
				t.Fatalf("%q is not a plain subject", subject)
			}
			if prefixOfSubject(subject) != prefix || prefixOfSubject(wildcard(prefix, subject)) != prefix {
				t.Fatalf("%s is not traced to %s", subject, prefix)
			}
		}
	})
}
