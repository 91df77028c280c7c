package ticket_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/ticket"
)

func signWith(key []byte, name string, value any) host.Request {
	claims := jwt.MapClaims{"aud": "dunlin", "exp": time.Now().Add(time.Hour).Unix(), "match": "*"}
	claims[name] = value
	return host.Request{Ticket: must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key))}
}

func TestARefusalNamesTheClaimIfTheSignatureHolds(t *testing.T) {
	verify, now := must(ticket.Verifier(secret)), time.Now()
	for name, values := range map[string][]any{
		"sub":      {42, true, []string{"ada"}},
		"exp":      {nil, now.UnixMilli(), now.UnixNano(), 1e300, now.Format(time.RFC3339), now.Unix() - 60},
		"nbf":      {now.UnixMilli(), "now", now.Unix() + 60},
		"iat":      {now.UnixMilli(), "now"},
		"aud":      {nil, 7, "shop", []any{[]any{"dunlin"}}, map[string]any{}},
		"iss":      {7},
		"jti":      {7},
		"match":    {7, "red"},
		"data":     {"text", []string{"a"}, map[string]any{"team": 2}},
		"sessions": {0, -1, 1.5, "2"},
	} {
		for _, value := range values {
			if _, err := verify(t.Context(), signWith(secret, name, value)); err == nil || !strings.Contains(err.Error(), " "+name) {
				t.Errorf("%s: %v gives %v", name, value, err)
			}
			forged := signWith(bytes.Repeat([]byte("f"), 32), name, value)
			if _, err := verify(t.Context(), forged); err == nil || !strings.Contains(err.Error(), "not one that") {
				t.Errorf("forged, %s: %v gives %v", name, value, err)
			}
		}
	}
}

func TestClaimsAsOtherLibrariesWriteThemAreTaken(t *testing.T) {
	verify, now := must(ticket.Verifier(secret)), time.Now()
	for name, value := range map[string]any{
		"sub": nil, "exp": float64(now.Unix()) + 60.5, "nbf": now.Unix() + 2, "iat": now.Unix() + 60,
		"aud": []string{"shop", "dunlin"}, "sessions": 1e18, "role": []int{1},
	} {
		if _, err := verify(t.Context(), signWith(secret, name, value)); err != nil {
			t.Errorf("%s: %v gives %v", name, value, err)
		}
	}
}
