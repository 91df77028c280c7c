package ticket

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// maxSeconds is in the year 5138, whereas as many milliseconds had passed by 1973.
const maxSeconds = 1e11

// claimReader reads the claims of a token whose signature holds. It keeps the first fault, which names its claim.
// A claim that is null counts as left out.
type claimReader struct {
	claims map[string]any
	err    error
}

// readClaims checks all of a token's claims, but for which match it opens.
func readClaims(claims map[string]any, now time.Time) (Claims, error) {
	r := &claimReader{claims: claims}
	c := Claims{
		Subject:  r.text("sub"),
		Match:    r.text("match"),
		Data:     r.data(),
		Sessions: r.sessions(),
	}
	r.text("iss")
	r.text("jti")
	r.time("iat")
	r.checkAudience()
	starts, _ := r.time("nbf")
	expires, given := r.time("exp")
	switch {
	case r.err != nil:
		return Claims{}, r.err
	case !given:
		return Claims{}, errors.New("the ticket must have an exp")
	case !now.Before(expires.Add(leeway)):
		return Claims{}, errors.New("the ticket has expired, by its exp")
	case now.Before(starts.Add(-leeway)):
		return Claims{}, errors.New("the ticket is not valid yet, by its nbf")
	}
	return c, nil
}

func (r *claimReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// claim returns a claim as the type that package json gives for its kind, or the zero value.
func claim[T any](r *claimReader, name, kind string) (value T, given bool) {
	value, given = r.claims[name].(T)
	if !given && r.claims[name] != nil {
		r.fail("the ticket's %s must be %s", name, kind)
	}
	return value, given
}

func (r *claimReader) text(name string) string {
	text, _ := claim[string](r, name, "a string")
	return text
}

func (r *claimReader) time(name string) (t time.Time, given bool) {
	seconds, given := claim[float64](r, name, "a number of seconds since 1970")
	if math.Abs(seconds) > maxSeconds {
		r.fail("the ticket's %s must be in seconds since 1970, not in milliseconds or less", name)
	}
	return time.Unix(int64(seconds), 0), given
}

func (r *claimReader) sessions() int {
	const kind = "a whole number, 1 or more"
	n, given := claim[float64](r, "sessions", kind)
	if given && (n < 1 || n != math.Trunc(n)) {
		r.fail("the ticket's sessions must be %s", kind)
	}
	return int(min(n, math.MaxInt32))
}

func (r *claimReader) data() map[string]string {
	object, given := claim[map[string]any](r, "data", "an object of strings")
	if !given {
		return nil
	}
	data := map[string]string{}
	for key, value := range object {
		text, ok := value.(string)
		if !ok && value != nil {
			r.fail("the ticket's data must be an object of strings, and its %.64q is not one", key)
		}
		data[key] = text
	}
	return data
}

func (r *claimReader) checkAudience() {
	list, ok := r.claims["aud"].([]any)
	if !ok {
		list = []any{r.claims["aud"]}
	}
	if !slices.Contains(list, any(audience)) {
		r.fail("the ticket must have %q in its aud", audience)
	}
}
