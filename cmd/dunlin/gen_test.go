package main

import (
	"os"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

func TestAFailedGenLeavesItsOutputAlone(t *testing.T) {
	out := writeFile(t, "as it was")
	for source, want := range map[string]string{
		"absent.json":                                            "HOST:PORT",
		writeFile(t, "t,id,x,y"):                                 "not a schema's JSON",
		writeFile(t, `{"types":[{"name":""}]}`):                  "type name",
		writeFile(t, strings.Repeat(" ", maxSavedDescription+1)): "16 MiB",
	} {
		status, stdout, log := dunlin(t, "gen", "ts", source, "--out", out)
		if text, _ := os.ReadFile(out); status != cli.Failed || stdout != "" || !strings.Contains(log, want) || string(text) != "as it was" {
			t.Errorf("status %d, log %q and file %q; want a failure with %q", status, log, text, want)
		}
	}
}
