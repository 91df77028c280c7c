// Command table runs Dunlin's scenarios and its peers, one process after another, and
// rewrites the figures in docs/performance.md. Run it from the project's root, with make bench.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
)

const document = "docs/performance.md"

func main() {
	if err := measureAll(); err != nil {
		log.Fatal(err)
	}
}

func measureAll() (err error) {
	folder := os.Getenv("DUNLIN_DATA")
	if folder == "" {
		return errors.New("set DUNLIN_DATA to the folder with tracks/ and maps/: see " + document)
	}
	scratch, err := os.MkdirTemp("", "dunlin-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	p := programs{scratch: scratch, data: folder}
	if err := p.build(); err != nil {
		return err
	}
	var rows []row
	for _, run := range runs {
		r, err := p.measure(run)
		if err != nil {
			return fmt.Errorf("%s: %w", run, err)
		}
		rows = append(rows, r)
	}
	old, err := os.ReadFile(document)
	if err != nil {
		return err
	}
	verdicts := targetTable(rows)
	fmt.Print(verdicts)
	text, err := withFigures(string(old), hardware()+"\n\n"+verdicts+"\n"+tables(rows))
	if err != nil {
		return err
	}
	return os.WriteFile(document, []byte(text), 0o644)
}
