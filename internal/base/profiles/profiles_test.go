package profiles

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestProfiles(t *testing.T) {
	const gzipMagic = "\x1f\x8b"
	for _, c := range []struct {
		path   string
		status int
		holds  string
	}{
		{"", 200, `href="heap?debug=1"`},
		{"heap?gc=1", 200, gzipMagic},
		{"goroutine?debug=2", 200, "TestProfiles"},
		{"profile?seconds=0.01", 200, gzipMagic},
		{"trace?seconds=0.01", 200, " trace"},
		{"cmdline", 404, ""}, // it may hold a password
		{"heap?seconds=5", 400, "-base"},
		{"heap?debug=yes", 400, "debug must be"},
		{"profile?seconds=NaN", 400, "seconds must be"},
	} {
		answer := httptest.NewRecorder()
		Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, Path+c.path, nil))
		if answer.Code != c.status || !strings.Contains(answer.Body.String(), c.holds) {
			t.Errorf("%+v: got status %d and %.60q", c, answer.Code, answer.Body)
		}
	}
}
