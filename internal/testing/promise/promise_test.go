package promise

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARecordCatchesBreaksAndGrowsOnlyAtARelease(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record.txt")
	for _, c := range []struct {
		facts       string
		extend      bool
		fault, file string
	}{
		{"b a", false, "record.txt", ""},
		{"b a", true, "", "a\nb\n"},
		{"a b a", false, "", "a\nb\n"},
		{"a b c", false, "", "a\nb\n"},
		{"a c", false, "breaks", "a\nb\n"},
		{"a c", true, "release:\n- b\n+ c", "a\nb\n"},
		{"", true, "nothing was found", "a\nb\n"},
		{"a b c", true, "", "a\nb\nc\n"},
	} {
		err := compare(path, strings.Fields(c.facts), c.extend)
		file, _ := os.ReadFile(path) // at first there is none
		if (err == nil) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) || string(file) != c.file {
			t.Errorf("%+v: the error is %v, and the file %q", c, err, file)
		}
	}
}
