// Package csharp_test builds the C# client for .NET and for Mono, and runs its tests on both, beside real servers.
// It needs DUNLIN_CSHARP=1, and the tools that "make test-csharp" installs.
package csharp_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// runtime is the words that start each C# program on it.
type runtime struct {
	name         string
	tests, watch []string
}

func command(tb testing.TB, program []string, args ...string) *exec.Cmd {
	return exec.CommandContext(tb.Context(), program[0], slices.Concat(program[1:], args)...)
}

// output returns all that a command prints, and an error that has that too.
func output(c *exec.Cmd) (string, error) {
	printed, err := c.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(c.Args[:min(len(c.Args), 4)], " "), err, printed)
	}
	return string(printed), err
}

func run(tb testing.TB, program []string, args ...string) string {
	tb.Helper()
	printed, err := output(command(tb, program, args...))
	if err != nil {
		tb.Fatal(err)
	}
	return printed
}

// sources returns the C# files below a folder.
func sources(folder string) (files []string) {
	check(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "bin" || entry.Name() == "obj") {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".cs" {
			files = append(files, path)
		}
		return err
	}))
	return files
}

// compileForMono compiles C# 9 against Mono's own assemblies. Those have .NET Standard 2.1 and .NET Framework, and nothing later.
func compileForMono(args ...string) error {
	sdks, err := output(exec.Command("dotnet", "--list-sdks"))
	if err != nil {
		return err
	}
	found := regexp.MustCompile(`(?m)^(\S+) \[(.+)\]`).FindAllStringSubmatch(sdks, -1)
	newest := found[len(found)-1]
	words := []string{filepath.Join(newest[2], newest[1], "Roslyn", "bincore", "csc.dll"), "-nologo", "-langversion:9", "-nostdlib", "-optimize", "-warnaserror"}
	mono := must(filepath.EvalSymlinks(must(exec.LookPath("mono"))))
	for _, name := range []string{"mscorlib", "System", "System.Core"} {
		words = append(words, "-r:"+filepath.Join(filepath.Dir(mono), "..", "lib", "mono", "4.5", name+".dll"))
	}
	_, err = output(exec.Command("dotnet", append(words, args...)...))
	return err
}

const monoFolder = "bin/mono/"

var build = sync.OnceValue(func() error {
	if _, err := output(exec.Command("dotnet", "build", "--configuration", "Release", "--disable-build-servers")); err != nil {
		return err
	}
	const friend, library = monoFolder + "Friend.cs", monoFolder + "Dunlin.dll"
	check(os.MkdirAll(monoFolder, 0o777))
	check(os.WriteFile(friend, []byte(`[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("tests")]`), 0o666))
	if err := compileForMono(append(sources("Dunlin"), friend, "@Dunlin/csc.rsp", "-target:library", "-out:"+library)...); err != nil {
		return err
	}
	return errors.Join(
		compileForMono(append(sources("tests"), "-nullable:annotations", "-r:"+library, "-out:"+monoFolder+"tests.exe")...),
		compileForMono(append(sources("examples/watch"), "-nullable:enable", "-r:"+library, "-out:"+monoFolder+"watch.exe")...),
	)
})

// runtimes builds all that is needed, or skips the test.
func runtimes(tb testing.TB) []runtime {
	tb.Helper()
	if os.Getenv("DUNLIN_CSHARP") == "" {
		tb.Skip("it needs DUNLIN_CSHARP")
	}
	if err := build(); err != nil {
		tb.Fatal(err)
	}
	return []runtime{
		{"dotnet", []string{"dotnet", "tests/bin/Release/net10.0/tests.dll"}, []string{"dotnet", "examples/watch/bin/Release/net10.0/watch.dll"}},
		{"mono", []string{"mono", monoFolder + "tests.exe"}, []string{"mono", monoFolder + "watch.exe"}},
	}
}

func onBoth(t *testing.T, test func(*testing.T, runtime)) {
	t.Helper()
	for _, r := range runtimes(t) {
		t.Run(r.name, func(t *testing.T) { test(t, r) })
	}
}

// goProgram builds one of the repository's.
func goProgram(t *testing.T, folder string) []string {
	t.Helper()
	path := must(filepath.Abs(filepath.Join("bin", "go", filepath.Base(folder))))
	run(t, []string{"go", "build", "-o", path, "../" + folder})
	return []string{path}
}

// process runs beside a test, and is killed at its end.
type process struct {
	*exec.Cmd
	t     *testing.T
	lines *bufio.Scanner
}

func start(t *testing.T, program []string, args ...string) *process {
	t.Helper()
	c := command(t, program, args...)
	printed := must(c.StdoutPipe())
	c.Stderr = c.Stdout
	check(c.Start())
	t.Cleanup(func() { _ = c.Wait() })
	return &process{c, t, bufio.NewScanner(printed)}
}

// await reads what a process prints until each of some patterns has matched, in any order, and returns the matches.
func (p *process) await(patterns ...string) []string {
	p.t.Helper()
	found := make([]string, len(patterns))
	for slices.Contains(found, "") {
		if !p.lines.Scan() {
			p.t.Fatalf("%s ended before it printed %q", p.Path, patterns)
		}
		p.t.Log(p.lines.Text())
		for i, pattern := range patterns {
			if found[i] == "" {
				found[i] = regexp.MustCompile(pattern).FindString(p.lines.Text())
			}
		}
	}
	return found
}

const addressPattern = `127\.0\.0\.1:[1-9]\d*`

// serve starts a server on a free port, and returns its address.
func serve(t *testing.T, program []string, args ...string) string {
	t.Helper()
	return start(t, program, append(args, "--listen", "127.0.0.1:0")...).await(addressPattern)[0]
}

func TestTheSuite(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) { t.Log(run(t, r.tests)) })
}
