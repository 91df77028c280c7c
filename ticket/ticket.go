// Package ticket makes and checks signed, expiring permissions to join, which are JSON Web Tokens.
//
// A login service calls Sign and gives the result to its user, whose client presents it as its Ticket.
// The game's host has a Verifier as its Authenticate. Everything here is safe to share.
package ticket

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Claims are what a ticket says. They are the Identity of a player who has shown it. Its holder can read them.
type Claims struct {
	// Subject names the user. It is the token's "sub".
	Subject string
	// Match is the only match that the ticket opens, or Any. It is the token's "match".
	Match string
	// Data is the game's own. It is the token's "data".
	Data map[string]string
	// Sessions is how many the ticket may have at once; one more ends the oldest. Zero means 1. It is the token's "sessions".
	Sessions int
}

// Any is the Match of a ticket for every match.
const Any = "*"

// audience keeps a token that the same key signed for another purpose from passing as a ticket.
const audience = "dunlin"

// leeway allows for the clocks of two machines.
const leeway = 5 * time.Second

type token struct {
	jwt.RegisteredClaims
	Match    string            `json:"match,omitempty"`
	Data     map[string]string `json:"data,omitempty"`
	Sessions int               `json:"sessions,omitempty"`
}

const minSecret = 32

// idLength is the number of random letters that tell apart the tickets signed in one second for the same claims.
const idLength = 12

// methodOf ties each kind of key to one algorithm, so that a token cannot choose another.
func methodOf(key any) (jwt.SigningMethod, error) {
	switch k := key.(type) {
	case []byte:
		if len(k) < minSecret {
			return nil, fmt.Errorf("ticket: the secret has %d bytes, and needs at least %d", len(k), minSecret)
		}
		if bytes.Contains(k, []byte("-----BEGIN")) { // as a secret, a public key would let anyone sign
			return nil, errors.New("ticket: this is a PEM file, not a secret; parse it, and give the key")
		}
		return jwt.SigningMethodHS256, nil
	case ed25519.PrivateKey:
		if len(k) == ed25519.PrivateKeySize {
			return jwt.SigningMethodEdDSA, nil
		}
	case ed25519.PublicKey:
		if len(k) == ed25519.PublicKeySize {
			return jwt.SigningMethodEdDSA, nil
		}
	case *ecdsa.PrivateKey:
		return methodOf(&k.PublicKey)
	case *ecdsa.PublicKey:
		if k.Curve == elliptic.P256() {
			return jwt.SigningMethodES256, nil
		}
	}
	return nil, fmt.Errorf("ticket: this %T is not a secret in a []byte, an Ed25519 key or an ECDSA key on P-256", key)
}

// Sign returns a ticket that is good for a while. The key is a secret of at least 32 bytes
// in a []byte, an ed25519.PrivateKey, or an *ecdsa.PrivateKey on P-256.
func Sign(key any, c Claims, lifetime time.Duration) (string, error) {
	method, err := methodOf(key)
	if err != nil {
		return "", err
	}
	if lifetime <= 0 {
		return "", fmt.Errorf("ticket: a lifetime of %v is not positive", lifetime)
	}
	if c.Sessions < 0 {
		return "", fmt.Errorf("ticket: a limit of %d sessions is negative", c.Sessions)
	}
	registered := jwt.RegisteredClaims{
		ID:        rand.Text()[:idLength],
		Subject:   c.Subject,
		Audience:  []string{audience},
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(lifetime)),
	}
	signed, err := jwt.NewWithClaims(method, token{registered, c.Match, c.Data, c.Sessions}).SignedString(key)
	if err == nil {
		err = wire.Hello{Ticket: signed}.Check()
	}
	if err != nil {
		return "", fmt.Errorf("ticket: %w", err)
	}
	return signed, nil
}

// Verifier returns a function for host.Options.Authenticate that admits the holders of tickets signed
// with any of the keys: secrets, or the public halves of key pairs. Give two while you replace one.
// It keeps each ticket to its Sessions, so a function of your own that calls it must pass its context on.
func Verifier(keys ...any) (func(context.Context, host.Request) (any, error), error) {
	if len(keys) == 0 {
		return nil, errors.New("ticket: there is no key")
	}
	byAlgorithm := map[string][]jwt.VerificationKey{}
	for _, key := range keys {
		method, err := methodOf(key)
		if err != nil {
			return nil, err
		}
		switch key.(type) {
		case ed25519.PrivateKey, *ecdsa.PrivateKey:
			return nil, errors.New("ticket: a Verifier takes the public half of a key pair")
		}
		byAlgorithm[method.Alg()] = append(byAlgorithm[method.Alg()], key)
	}
	keysFor := func(t *jwt.Token) (any, error) {
		if keys := byAlgorithm[t.Method.Alg()]; keys != nil {
			return jwt.VerificationKeySet{Keys: keys}, nil
		}
		return nil, jwt.ErrInvalidKeyType
	}
	// The claims are read only once the signature holds, so that a forger learns nothing of them.
	parser := jwt.NewParser(jwt.WithoutClaimsValidation())
	return func(ctx context.Context, r host.Request) (any, error) {
		if r.Ticket == "" {
			return nil, errors.New("this server needs a ticket")
		}
		signed := jwt.MapClaims{}
		if _, err := parser.ParseWithClaims(r.Ticket, signed, keysFor); err != nil {
			return nil, errors.New("the ticket is not one that this server signed or trusts")
		}
		claims, err := readClaims(signed, time.Now())
		if err != nil {
			return nil, err
		}
		if claims.Match != Any && claims.Match != r.Match {
			return nil, errors.New("the ticket is for another match")
		}
		host.LimitSessions(ctx, fingerprint(r.Ticket), max(claims.Sessions, 1))
		return claims, nil
	}, nil
}

// fingerprint leaves out the signature, which a ticket's holder can write in other ways that also hold.
func fingerprint(ticket string) string {
	sum := sha256.Sum256([]byte(ticket[:strings.LastIndexByte(ticket, '.')]))
	return string(sum[:])
}
