package main

// These tests use the packages from outside the checkout. "make check-dist" builds them, and sets DUNLIN_DIST.

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

const module = "github.com/dunlin-net/dunlin"

func checkout(t *testing.T) folder { return folder{t, must(filepath.Abs("../.."))} }

// packages returns the folder of the packages, for a test that runs beside the others.
func packages(t *testing.T) folder {
	path := os.Getenv("DUNLIN_DIST")
	if path == "" {
		t.Skip(`"make check-dist" runs this`)
	}
	t.Parallel()
	return checkout(t).in(path)
}

// unpack returns the contents of this machine's archive of "dunlin" or "libdunlin".
func unpack(dist folder, what string) folder {
	f, name := newFolder(dist.t), strings.Join([]string{what, release.Version, runtime.GOOS, runtime.GOARCH}, "-")
	f.run("tar", "-xzf", dist.at(name+".tar.gz"))
	return f.in(name)
}

func serveDemo(f folder, dunlin string) string { return f.serve(dunlin, "demo", "--entities", "2000") }

func wantDemo(t *testing.T, dunlin string) {
	f := newFolder(t)
	wantText(t, "the version", f.run(dunlin, "--version"), "dunlin "+release.Version+"\n")
	address := serveDemo(f, dunlin)
	wantServed(t, address, "/", "demo.gen.js")
	wantServed(t, address, "/demo.gen.js", "web/demo/main.ts")
	wantServed(t, address, "/dunlin/dunlin.js", "web/src/index.ts")
	f.wantEntities(dunlin, address, 100)
}

// wantNewGame follows what "dunlin new" prints, but on a free port.
func wantNewGame(t *testing.T, dunlin string, source folder) {
	f := newFolder(t)
	printed := f.run(dunlin, "new", "log")
	wantText(t, "what new prints", printed, must(filepath.EvalSymlinks(source.path)), "\tcd log\n\tgo test\n\tgo run .\n")
	game := f.in("log")
	wantText(t, "the game's test", game.run("go", "test", "-v"), "--- PASS")
	game.run("go", "build")
	address := game.serve(game.at("log"))
	wantServed(t, address, "/", "<title>log</title>")
	wantServed(t, address, "/game.js", "SwimTo")
	f.wantEntities(dunlin, address, 2001)
}

func TestEveryPackageHasItsChecksum(t *testing.T) {
	dist := packages(t)
	report := dist.run("sha256sum", "--check", "--strict", "SHA256SUMS")
	for _, entry := range must(os.ReadDir(dist.path)) {
		if entry.Name() != "SHA256SUMS" {
			wantText(t, "the report", report, entry.Name()+": OK\n")
		}
	}
}

func TestTheArchive(t *testing.T) {
	archive := unpack(packages(t), "dunlin")
	for _, command := range must(os.ReadDir(checkout(t).at("cmd"))) {
		name := command.Name()
		wantText(t, "the version", archive.run(archive.at(name), "--version"), name+" "+release.Version+"\n")
		wantNotices(archive, name)
	}
	wantText(t, "NOTICES", archive.read("NOTICES"), "three.js authors", "Bigelow & Holmes")
	t.Run("runs the demo", func(t *testing.T) { wantDemo(t, archive.at("dunlin")) })
	t.Run("starts a game", func(t *testing.T) { wantNewGame(t, archive.at("dunlin"), archive.in("source")) })
	t.Run("says when it has no source", func(t *testing.T) {
		alone := newFolder(t)
		alone.run("cp", archive.at("dunlin"), ".")
		c := alone.command(alone.at("dunlin"), "new", "game")
		said, _ := c.CombinedOutput()
		wantText(t, "the error", string(said), "cannot find Dunlin's source", "--source")
		if c.ProcessState.ExitCode() != 1 || len(must(os.ReadDir(alone.path))) != 1 {
			t.Errorf("it ended with %v, and left %s", c.ProcessState, alone.run("ls", "-A"))
		}
	})
}

// wantNotices compares an archive's notices with a program's own record of what it was linked from.
func wantNotices(archive folder, program string) {
	wantText(archive.t, "LICENSE", archive.read("LICENSE"), checkout(archive.t).read("LICENSE"))
	wants := []string{"The Go Authors"}
	for line := range strings.Lines(archive.run("go", "version", "-m", program)) {
		if words := strings.Fields(line); words[0] == "dep" {
			wants = append(wants, "\n"+words[1]+" "+words[2]+", ")
		}
	}
	if len(wants) == 1 {
		archive.t.Errorf("%s records no dependency", program)
	}
	wantText(archive.t, "NOTICES", archive.read("NOTICES"), wants...)
}

func TestAFreshClone(t *testing.T) {
	packages(t)
	// The checkout may be a plain copy, or have changes, so its files are first committed elsewhere.
	f := newFolder(t)
	git := func(args ...string) {
		f.run(append([]string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "git", "-c", "user.name=Dunlin", "-c", "user.email="}, args...)...)
	}
	git("init", "--bare", "origin")
	git("--git-dir", "origin", "--work-tree", checkout(t).path, "add", "--all")
	git("--git-dir", "origin", "--work-tree", checkout(t).path, "commit", "--message", "Take the checkout")
	git("clone", "origin", "clone")
	clone := f.in("clone")

	clone.run("GOBIN="+f.at("bin"), "go", "install", "./cmd/dunlin")
	t.Run("installs a program that runs the demo", func(t *testing.T) { wantDemo(t, f.at("bin/dunlin")) })
	t.Run("installs a program that starts a game", func(t *testing.T) { wantNewGame(t, f.at("bin/dunlin"), clone) })
	t.Run("lets another module build the hello world", func(t *testing.T) {
		hello := newFolder(t)
		for _, path := range must(filepath.Glob(clone.at("examples/hello/*/*.go"))) {
			name := must(filepath.Rel(clone.at("examples/hello"), path))
			hello.write(name, strings.ReplaceAll(string(must(os.ReadFile(path))), module+"/examples/hello", "example.com/hello"))
		}
		hello.run("go", "mod", "init", "example.com/hello")
		hello.run("go", "mod", "edit", "-require", module+"@v"+release.Version, "-replace", module+"="+clone.path)
		hello.run("go", "mod", "tidy")
		hello.run("go", "build", "-o", "bin/", "./server", "./client")
	})
}

func TestAnNpmProjectUsesTheTarball(t *testing.T) {
	dist, project := packages(t), newFolder(t)
	var ours struct{ DevDependencies map[string]string }
	if err := json.Unmarshal([]byte(checkout(t).read("web/package.json")), &ours); err != nil {
		t.Fatal(err)
	}
	install := []string{"npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", dist.at("dunlin-" + release.Version + ".tgz")}
	for _, name := range []string{"typescript", "ws", "@types/ws", "@types/node"} {
		install = append(install, name+"@"+ours.DevDependencies[name])
	}
	project.write("package.json", `{"type": "module"}`)
	project.write("main.ts", checkout(t).read("tools/dist/testdata/main.ts"))
	project.run(install...)

	dunlin := unpack(dist, "dunlin").at("dunlin")
	address := serveDemo(project, dunlin)
	project.run(dunlin, "gen", "ts", address, "--out", "game.ts")
	project.run(project.at("node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--types", "node", "main.ts")
	wantText(t, "what it prints", project.run("node", "main.js", address), "entities have arrived")
}

func TestADotNetProjectUsesThePackage(t *testing.T) {
	dist, project := packages(t), newFolder(t)
	// A package of the same version may be in the user's own cache.
	dotnet := func(args ...string) string {
		return project.run(append([]string{"NUGET_PACKAGES=" + project.at(".packages"), "dotnet"}, args...)...)
	}
	project.write("nuget.config", `<configuration><packageSources><clear /><add key="dist" value="`+dist.path+`" /></packageSources></configuration>`)
	dotnet("new", "console", "--name", "player", "--output", ".")
	dotnet("add", "package", "Dunlin")
	project.write("Program.cs", checkout(t).read("tools/dist/testdata/Program.cs"))

	dunlin := unpack(dist, "dunlin").at("dunlin")
	address := serveDemo(project, dunlin)
	project.run(dunlin, "gen", "cs", address, "--out", "Game.cs")
	wantText(t, "what it prints", dotnet("run", "--disable-build-servers", "-p:TreatWarningsAsErrors=true", "--", address), "entities have arrived")
}

func TestTheUnityPackageHasAnIdForEachFile(t *testing.T) {
	dist := packages(t)
	listed := dist.run("tar", "--list", "--file", unityName)
	wantText(t, unityName, listed, "package/package.json\n", "package/Dunlin.asmdef\n", "package/Wire/BitReader.cs\n", "package/Wire.meta\n")
	for name := range strings.Lines(listed) {
		if name = strings.TrimSpace(name); !strings.HasSuffix(name, ".meta") {
			wantText(t, unityName, listed, name+".meta\n")
		}
	}
}

func TestACProgramLinksTheLibrary(t *testing.T) {
	dist := packages(t)
	if runtime.GOOS != "linux" {
		t.Skip("the library is packaged only for Linux")
	}
	library := unpack(dist, "libdunlin")
	wantNotices(library, "lib/libdunlin.so")
	library.run("cc", "-Wall", "-Werror", checkout(t).at("tools/dist/testdata/main.c"), "-Iinclude", "-Llib", "-ldunlin", "-o", "main")
	address := serveDemo(library, unpack(dist, "dunlin").at("dunlin"))
	printed := library.run("LD_LIBRARY_PATH=lib", library.at("main"), address)
	wantText(t, "what it prints", printed, "version "+release.Version+"\n", "entities have arrived")
}
