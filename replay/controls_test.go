package replay_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/replay"
)

func TestTheControlsRefuseAForeignHost(t *testing.T) {
	playback := must(replay.Open("testdata/v1.replay", nil))
	defer func() { check(playback.Close()) }()
	site := httptest.NewServer(playback)
	defer site.Close()

	request := must(http.NewRequest(http.MethodPost, site.URL, strings.NewReader(`{"paused":true}`)))
	request.Host = "other.example"
	request.Header.Set("Origin", "http://other.example")
	response := must(site.Client().Do(request))
	check(response.Body.Close())
	if response.StatusCode != http.StatusForbidden || playback.Status().Paused {
		t.Errorf("the status is %d, and the playback stands at %+v", response.StatusCode, playback.Status())
	}
}
