package ticket_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/ticket"
)

var (
	secret  = bytes.Repeat([]byte("s"), 32)
	private = ed25519.NewKeyFromSeed(secret)
	public  = private.Public().(ed25519.PublicKey)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestEachKindOfKeyAdmitsUntilTheTicketExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		curved := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		verify := must(ticket.Verifier(bytes.Repeat([]byte("o"), 32), secret, public, &curved.PublicKey))
		claims := ticket.Claims{Subject: "u1", Match: "red", Data: map[string]string{"team": "2"}}
		for _, key := range []any{secret, private, curved} {
			request := host.Request{Match: "red", Ticket: must(ticket.Sign(key, claims, time.Minute))}
			if got, err := verify(t.Context(), request); err != nil || !reflect.DeepEqual(got, claims) {
				t.Errorf("a %T gives %v, with the error %v", key, got, err)
			}
			<-time.After(time.Minute + 6*time.Second) // virtual
			if _, err := verify(t.Context(), request); err == nil || !strings.Contains(err.Error(), "expired") {
				t.Errorf("an old ticket gives %v", err)
			}
		}
		if _, err := verify(t.Context(), host.Request{Match: "blue", Ticket: must(ticket.Sign(secret, ticket.Claims{Match: ticket.Any}, time.Minute))}); err != nil {
			t.Error(err)
		}
	})
}

func TestRefusals(t *testing.T) {
	verify, soon := must(ticket.Verifier(secret, public)), time.Now().Add(time.Hour).Unix()
	good := jwt.MapClaims{"aud": "dunlin", "exp": soon}
	sign := func(m jwt.SigningMethod, key any, c jwt.MapClaims) string {
		return must(jwt.NewWithClaims(m, c).SignedString(key))
	}
	if _, err := verify(t.Context(), host.Request{Ticket: sign(jwt.SigningMethodHS256, secret, good)}); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"", "needs a ticket"},
		{"a.b.c", "not one that"},
		{sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good), "not one that"},
		{sign(jwt.SigningMethodHS256, []byte(public), good), "not one that"},
		{sign(jwt.SigningMethodHS512, secret, good), "not one that"},
		{sign(jwt.SigningMethodHS256, secret, jwt.MapClaims{"aud": "dunlin"}), "must have an exp"},
		{sign(jwt.SigningMethodHS256, secret, jwt.MapClaims{"aud": "shop", "exp": soon}), "in its aud"},
		{must(ticket.Sign(secret, ticket.Claims{Match: "red"}, time.Hour)), "another match"},
	} {
		if _, err := verify(t.Context(), host.Request{Ticket: c[0]}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q gives %v, not %q", c[0], err, c[1])
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestMisuseIsNamed(t *testing.T) {
	for want, err := range map[string]error{
		"needs at least 32": errorOf(ticket.Verifier([]byte("hunter2"))),
		"a PEM file":        errorOf(ticket.Verifier([]byte("-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA"))),
		"no key":            errorOf(ticket.Verifier()),
		"this string":       errorOf(ticket.Verifier(string(secret))),
		"public half":       errorOf(ticket.Verifier(private)),
		"not positive":      errorOf(ticket.Sign(secret, ticket.Claims{}, 0)),
		"at most 1000":      errorOf(ticket.Sign(secret, ticket.Claims{Subject: strings.Repeat("x", 900)}, time.Hour)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}
