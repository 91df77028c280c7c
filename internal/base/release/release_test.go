package release_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

func TestThePackagesHaveTheSameVersion(t *testing.T) {
	for _, path := range []string{"../../../web/package.json", "../../../web/package-lock.json", "../../../csharp/Dunlin/package.json"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var npm struct{ Version string }
		if err := json.Unmarshal(text, &npm); err != nil || npm.Version != release.Version {
			t.Errorf("%s has the version %q and the error %v; want %s", path, npm.Version, err, release.Version)
		}
	}
}
