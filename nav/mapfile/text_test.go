package mapfile

import (
	"strings"
	"testing"
)

// stena is "Стена" in windows-1251.
const stena = "\xd1\xf2\xe5\xed\xe0"

const namedTMX = `<map width="2" height="1" tilewidth="8" tileheight="8">
<layer name="NAME"><data encoding="csv">0,1</data></layer></map>`

func declaring(encoding, name string) string {
	return `<?xml version="1.0" encoding="` + encoding + `"?>` + strings.Replace(namedTMX, "NAME", name, 1)
}

func TestXMLNamesItsOwnEncoding(t *testing.T) {
	for _, text := range []string{
		declaring("windows-1251", stena),
		declaring("KOI8-R", "\xf3\xd4\xc5\xce\xc1"),
		declaring("UTF-8", "Стена"),
		declaring("utf-16", "Стена"),
		savedForms(declaring("UTF-16", "Стена"))["UTF-16BE"],
	} {
		for _, option := range []string{"", "shift_jis"} {
			level := mustRead(t, text, &Options{Blocked: []string{"Стена"}, Encoding: option})
			equal(t, text, drawn(level.Grid), ".@")
		}
	}
	refused(t, declaring("UTF-8", stena), walls, `:2: the bytes of this line do not fit the encoding "UTF-8"; correct the XML declaration`)
	refused(t, declaring("klingon", "Walls"), walls, `:1: in the XML declaration, the encoding "klingon" is unknown`)
}

func TestOtherTextNeedsItsEncodingNamed(t *testing.T) {
	for _, text := range []string{
		strings.Replace(namedTMX, "NAME", stena, 1),
		`{"width":2,"height":1,"tilewidth":8,"tileheight":8,` + "\n" + `"layers":[{"type":"tilelayer","name":"` + stena + `","data":[0,1]}]}`,
		"type octile\n# " + stena + "\nheight 1\nwidth 2\nmap\n.@\n",
		"v 0 0 0\no " + stena + "\nv 4 0 0\nv 4 0 3\nf 1 2 3\n",
	} {
		o := &Options{Blocked: []string{"Стена"}}
		refused(t, text, o, ":2: the bytes of this line do not fit the encoding UTF-8; name the right one with --encoding")
		o.Encoding = "cp1251"
		mustRead(t, text, o)
	}
	refused(t, smallGrid, &Options{Encoding: "klingon"}, `the encoding "klingon" is unknown`)
}

func TestLinkedFilesAreDecodedAlike(t *testing.T) {
	text := objectMap(`<object template="box.tx"/>`)
	template := `<template><object name="` + stena + `" width="10" height="10"/></template>`
	refused(t, text, walls, "Options.Encoding", "maps/box.tx", template)
	mustRead(t, text, &Options{Blocked: walls.Blocked, Encoding: "windows-1251"}, "maps/box.tx", template)
	mustRead(t, text, walls, "maps/box.tx", `<?xml version='1.0' encoding='windows-1251'?>`+template)
}

func TestALayerIsFoundHoweverItsAccentsAreComposed(t *testing.T) {
	level := mustRead(t, declaring("UTF-8", "Wa\u0308nde"), &Options{Blocked: []string{"W\u00e4nde"}})
	equal(t, "walls", drawn(level.Grid), ".@")
}
