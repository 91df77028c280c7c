package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

// programs returns every command under cmd, with the source that "dunlin new" looks for beside itself.
func programs(p platform, source files) (files, error) {
	folders, err := filepath.Glob("cmd/*")
	if err != nil {
		return nil, err
	}
	for i := range folders {
		folders[i] = "./" + filepath.ToSlash(folders[i])
	}
	all, err := produce(func(out string) *exec.Cmd {
		return p.command(append([]string{"build", "-ldflags=-s -w", "-o", out + "/"}, folders...)...)
	})
	if err != nil {
		return nil, err
	}
	maps.Copy(all, source.under("source"))
	return all, addLicences(all, p, folders...)
}

// library returns the C library and its header. The header that cgo writes is not for users.
func library(p platform) (files, error) {
	built, err := produce(func(out string) *exec.Cmd {
		return p.command("build", "-buildmode=c-shared", "-ldflags=-s -w -extldflags=-Wl,-soname,libdunlin.so", "-o", out+"/libdunlin.so", "./capi")
	})
	if err != nil {
		return nil, err
	}
	all := files{"lib/libdunlin.so": built["libdunlin.so"]}
	return all, errors.Join(all.read("include/dunlin.h", "capi/dunlin.h"), addLicences(all, p, "./capi"))
}

func npmTarball() ([]byte, error) {
	built, err := produce(func(out string) *exec.Cmd {
		c := exec.Command("npm", "pack", "--pack-destination", out)
		c.Dir = "web"
		return c
	})
	tarball, ok := built["dunlin-"+release.Version+".tgz"]
	if err == nil && !ok {
		err = errors.New("web/package.json does not describe dunlin " + release.Version)
	}
	return tarball.data, err
}

// produce runs a command that is given an empty folder, and returns what it leaves there.
func produce(command func(out string) *exec.Cmd) (_ files, err error) {
	out, err := os.MkdirTemp("", "dunlin-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(out)) }()
	if _, err := output(command(out)); err != nil {
		return nil, err
	}
	made, err := os.ReadDir(out)
	all := files{}
	for _, entry := range made {
		data, errRead := os.ReadFile(filepath.Join(out, entry.Name()))
		all[entry.Name()], err = file{data: data, executable: true}, errors.Join(err, errRead)
	}
	return all, err
}

// notForGames matches the folders whose packages are in the source only if another imports them.
var notForGames = regexp.MustCompile(`/(internal|cmd|bench|examples|tools|test)(/|$)`)

// sourceFiles returns the packages that a game can import, the starter game and the manual.
// It asks Go which files those are, so that nothing else that lies in a checkout is given away.
func sourceFiles() (files, error) {
	linux := platform{system: "linux", arch: "amd64"}
	ours, err := linux.list("./...")
	if err != nil {
		return nil, err
	}
	roots := []string{"./examples/starter"}
	for _, p := range ours {
		if p.Name != "main" && !notForGames.MatchString(p.ImportPath) {
			roots = append(roots, p.ImportPath)
		}
	}
	needed, err := linux.list(append([]string{"-deps"}, roots...)...)
	if err != nil {
		return nil, err
	}
	all := files{}
	for _, p := range needed {
		if p.Module == nil || !p.Module.Main {
			continue
		}
		for _, name := range slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.SFiles, p.IgnoredOtherFiles, p.EmbedFiles) {
			if !strings.HasSuffix(name, "_test.go") {
				err = errors.Join(err, all.read(path.Join(p.folder(), name), filepath.Join(p.Dir, name)))
			}
		}
	}
	for _, pattern := range []string{"go.mod", "go.sum", "LICENSE", "README.md", "CHANGELOG.md", "docs/*.*", "docs/*/*.*", "examples/starter/*_test.go", "examples/starter/*.md"} {
		names, _ := fs.Glob(os.DirFS("."), pattern) // the patterns are sound
		for _, name := range names {
			if path.Base(name)[0] != '.' {
				err = errors.Join(err, all.read(name, name))
			}
		}
	}
	return all, err
}
