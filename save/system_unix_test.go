//go:build unix && !aix && !solaris

package save_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/dunlin-net/dunlin/save"
)

// A file that one group may read must not become one that another may.
func TestTheGroupIsKept(t *testing.T) {
	groups := slices.DeleteFunc(must(os.Getgroups()), func(group int) bool { return group == os.Getegid() })
	if os.Geteuid() == 0 {
		groups = []int{4321}
	}
	if len(groups) == 0 {
		t.Skip("this user is in only one group")
	}
	path := filepath.Join(t.TempDir(), "world")
	s, _ := newServer(nil)
	check(t, save.Write(s, path))
	check(t, os.Chown(path, -1, groups[0]))
	check(t, os.Chmod(path, 0o640))
	check(t, save.Write(s, path))
	file := must(os.Stat(path))
	if group := int(file.Sys().(*syscall.Stat_t).Gid); group != groups[0] || file.Mode() != 0o640 {
		t.Errorf("the file has the group %d and the mode %v", group, file.Mode())
	}
}
