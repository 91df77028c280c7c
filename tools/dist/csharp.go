package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

const (
	cSharpFolder = "csharp/Dunlin"
	nuGetName    = "Dunlin." + release.Version + ".nupkg"
	unityName    = "net.dunlin.client-" + release.Version + ".tgz"
)

// chanceInNuGet matches the names in a package that differ from one packing to the next.
var chanceInNuGet = regexp.MustCompile(`[0-9a-f]{32}\.psmdcp|Id="R[0-9A-F]{16}"`)

func nuGetPackage() ([]byte, error) {
	built, err := produce(func(out string) *exec.Cmd {
		// Without the last flag, the commit would be in it.
		return exec.Command("dotnet", "pack", cSharpFolder, "--output", out, "--disable-build-servers", "-p:EnableSourceControlManagerQueries=false")
	})
	packed, ok := built[nuGetName]
	if err != nil || !ok {
		return nil, errors.Join(err, errors.New("packing "+cSharpFolder+" did not make "+nuGetName))
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.data), int64(len(packed.data)))
	if err != nil {
		return nil, err
	}
	all := files{}
	for _, entry := range archive.File {
		data, errRead := fs.ReadFile(archive, entry.Name)
		if entry.Name == "_rels/.rels" {
			data = withoutChance(data)
		}
		all[string(withoutChance([]byte(entry.Name)))], err = file{data: data}, errors.Join(err, errRead)
	}
	if err != nil {
		return nil, err
	}
	return all.zip()
}

func withoutChance(text []byte) []byte {
	ids := 0
	return chanceInNuGet.ReplaceAllFunc(text, func(name []byte) []byte {
		if bytes.HasSuffix(name, []byte(".psmdcp")) {
			return []byte("dunlin.psmdcp")
		}
		ids++
		return fmt.Appendf(nil, `Id="R%d"`, ids)
	})
}

// unityPackage returns the client's source as Unity's Package Manager takes it from a tarball.
func unityPackage() ([]byte, error) {
	all := files{}
	for _, pattern := range []string{"*.cs", "*/*.cs", "*.asmdef", "csc.rsp", "package.json", "README.md"} {
		names, _ := fs.Glob(os.DirFS(cSharpFolder), pattern) // the patterns are sound
		for _, name := range names {
			if err := all.read(name, path.Join(cSharpFolder, name)); err != nil {
				return nil, err
			}
		}
	}
	if err := all.read("LICENSE.md", "LICENSE"); err != nil {
		return nil, err
	}
	// Unity cannot write to such a package, and ignores any file or folder that comes without an id.
	for _, name := range slices.Collect(maps.Keys(all)) {
		all[name+".meta"] = unityMeta(name, "")
		if folder := path.Dir(name); folder != "." {
			all[folder+".meta"] = unityMeta(folder, "folderAsset: yes\n")
		}
	}
	return all.under("package").tarGzip()
}

// unityMeta gives a file an id that is the same in every release.
func unityMeta(name, more string) file {
	sum := sha256.Sum256([]byte("net.dunlin.client/" + name))
	return file{data: fmt.Appendf(nil, "fileFormatVersion: 2\nguid: %x\n%s", sum[:16], more)}
}
