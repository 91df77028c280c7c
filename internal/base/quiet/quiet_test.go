package quiet_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/quiet"
)

func TestAFloodIsCountedAndHidesNoOtherMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := quiet.Logger(slog.New(slog.NewTextHandler(&out, nil)))
		for i := range 1000 {
			log.With("client", i).Warn("flood")
		}
		log.Warn("rare")
		<-time.After(10 * time.Second) // virtual
		log.Warn("flood")
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		if len(lines) != 7 || !strings.Contains(lines[5], "rare") || !strings.Contains(lines[6], "dropped_before=995") {
			t.Errorf("the log is:\n%s", &out)
		}
	})
}
