package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// releaseCommit is the first release, R.
const releaseCommit = "32f38d4"

// programs are those of this checkout and of the release, built in a scratch folder.
type programs struct{ scratch, data string }

func (p programs) path(name string, ofRelease bool) string {
	if ofRelease {
		return filepath.Join(p.scratch, "release-bin", name)
	}
	return filepath.Join(p.scratch, "bin", name)
}

func (p programs) build() error {
	source, archive := filepath.Join(p.scratch, "release"), filepath.Join(p.scratch, "release.zip")
	if _, err := output("git", "archive", "-o", archive, releaseCommit); err != nil {
		return err
	}
	files, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	// The release has no bench/idle, which keeps to its API for this reason.
	err = errors.Join(os.CopyFS(source, files), files.Close(), os.CopyFS(filepath.Join(source, "bench/idle"), os.DirFS("bench/idle")))
	if err != nil {
		return err
	}
	for folder, ofRelease := range map[string]bool{".": false, source: true} {
		into := p.path("", ofRelease) + string(filepath.Separator)
		if _, err := output("go", "-C", folder, "build", "-o", into, "./cmd/dunlin", "./bench/soak", "./bench/idle"); err != nil {
			return err
		}
	}
	return nil
}

func (p programs) command(run string) []string {
	run, ofRelease := strings.CutPrefix(run, release)
	words := strings.Fields(run)
	for i := range words {
		words[i] = strings.Replace(words[i], data, p.data, 1)
	}
	program := append([]string{p.path(words[0], ofRelease)}, words[1:]...)
	switch {
	case words[0] == peer:
		return append([]string{"node", "--expose-gc", "bench/peers/colyseus/dist/main.js"}, words[1:]...)
	case run == idle:
		return append(program, "-json")
	case run == soak && ofRelease:
		return program
	case run == soak:
		return append(program, "-json", "-floor")
	case !strings.Contains(run, "--workers"):
		words = append(words, "--workers", "1")
	}
	return append([]string{p.path("dunlin", ofRelease), "bench", "--json"}, words...)
}

// releasedShare finds the processor time in what the release's soak prints, which is not JSON.
var releasedShare = regexp.MustCompile(`server: ([\d.]+)% of a core`)

func (p programs) measure(run string) (row, error) {
	r := row{run: run}
	printed, err := output(p.command(run)...)
	if err != nil {
		return r, err
	}
	log.Printf("%s: %s", run, printed)
	if percent := releasedShare.FindSubmatch(printed); percent != nil {
		r.CoreShare, err = strconv.ParseFloat(string(percent[1]), 64)
		r.CoreShare /= 100
		return r, err
	}
	return r, json.Unmarshal(printed, &r)
}

func output(words ...string) ([]byte, error) {
	c := exec.Command(words[0], words[1:]...)
	c.Stderr = os.Stderr
	printed, err := c.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(words, " "), err)
	}
	return printed, nil
}
