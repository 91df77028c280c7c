// Dist builds the packages of a release. docs/releases.md says what they hold.
// It runs in the top folder of the repository, as "make dist" does.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

const allPlatforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	out := flag.String("out", "dist", "the `folder` for the packages")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = strings.Fields(allPlatforms)
	}
	var platforms []platform
	for _, name := range names {
		if !slices.Contains(strings.Fields(allPlatforms), name) {
			log.Printf("the platform is %q, but must be one of: %s", name, allPlatforms)
			os.Exit(2)
		}
		system, arch, _ := strings.Cut(name, "/")
		platforms = append(platforms, platform{system: system, arch: arch})
	}
	packages, err := build(platforms)
	if err == nil {
		err = save(packages, *out)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// build returns the packages, by their file names.
func build(platforms []platform) (map[string][]byte, error) {
	source, err := sourceFiles()
	if err != nil {
		return nil, err
	}
	packages := map[string][]byte{}
	if packages["dunlin-"+release.Version+".tgz"], err = npmTarball(); err != nil {
		return nil, err
	}
	if packages[nuGetName], err = nuGetPackage(); err != nil {
		return nil, err
	}
	if packages[unityName], err = unityPackage(); err != nil {
		return nil, err
	}
	add := func(what string, p platform, contents func(platform) (files, error)) error {
		name := strings.Join([]string{what, release.Version, p.system, p.arch}, "-")
		log.Print("building ", name)
		all, err := contents(p)
		if err != nil {
			return err
		}
		if p.system == "windows" {
			packages[name+".zip"], err = all.under(name).zip()
		} else {
			packages[name+".tar.gz"], err = all.under(name).tarGzip()
		}
		return err
	}
	for _, p := range platforms {
		if err := add("dunlin", p, func(p platform) (files, error) { return programs(p, source) }); err != nil {
			return nil, err
		}
	}
	if runtime.GOOS != "linux" {
		log.Print("the C library is left out, since it is built only on Linux")
		return packages, nil
	}
	return packages, add("libdunlin", platform{system: "linux", arch: runtime.GOARCH, cgo: true}, library)
}

// save writes the packages and their checksums, in the form that sha256sum checks.
func save(packages map[string][]byte, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		if err := os.WriteFile(filepath.Join(folder, name), packages[name], 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(packages[name]), name)
		log.Printf("%s has %.1f MB", filepath.Join(folder, name), float64(len(packages[name]))/1e6)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

// output runs a command, and returns what it prints. An error holds its complaints.
func output(c *exec.Cmd) ([]byte, error) {
	out, err := c.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(c.Args, " "), err, bytes.TrimSpace(append(out, failed.Stderr...)))
	}
	return out, err
}
