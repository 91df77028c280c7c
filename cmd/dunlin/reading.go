package main

import (
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
	"github.com/dunlin-net/dunlin/internal/formats/track"
)

// textFlags is the flag of every command that reads a text file.
type textFlags struct {
	Encoding string `placeholder:"NAME" help:"The encoding of text files, such as windows-1251. The default is UTF-8, or UTF-16 by its byte-order mark. XML names its own."`
}

func (f *textFlags) encoding() textfile.Encoding { return textfile.Encoding(f.Encoding) }

// recordingFlags is the flags of the commands that read a recording.
type recordingFlags struct {
	Time       string   `placeholder:"COLUMN" help:"The recording's column of times, by name or number. A unit may follow, as in \"stamp (ms)\". DATE+TIME joins two columns."`
	ID         string   `name:"id" placeholder:"COLUMN" help:"Its column of ids, or none for a single entity."`
	X          string   `placeholder:"COLUMN" help:"Its column of x or longitude. A unit may follow, as in \"east (deg)\" or \"x (ft)\"."`
	Y          string   `placeholder:"COLUMN" help:"Its column of y or latitude."`
	Z          string   `placeholder:"COLUMN" help:"Its column of heights, or none."`
	FPS        *float64 `name:"fps" placeholder:"N" help:"Its frames per second, if it counts frames."`
	DayFirst   bool     `xor:"dates" help:"Read the date 01/02/2024 as 1 February."`
	MonthFirst bool     `xor:"dates" help:"Read the date 01/02/2024 as 2 January."`
	YearFirst  bool     `xor:"dates" help:"Read the date 24/02/01 as 1 February 2024."`
	textFlags
}

func (f *recordingFlags) options() (track.Options, error) {
	o := track.Options{Time: f.Time, ID: f.ID, X: f.X, Y: f.Y, Z: f.Z, Encoding: f.encoding()}
	switch {
	case f.DayFirst:
		o.DateOrder = track.DayFirst
	case f.MonthFirst:
		o.DateOrder = track.MonthFirst
	case f.YearFirst:
		o.DateOrder = track.YearFirst
	}
	if err := given("--fps", f.FPS, &o.FPS); err != nil {
		return o, err
	}
	return o, o.Check()
}

// printNotes tells the user how a file was read.
func printNotes(to console, file string, notes []string) {
	for _, note := range notes {
		to.Note("%s: %s", file, note)
	}
}
