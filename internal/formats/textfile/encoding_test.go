package textfile

import (
	"strings"
	"testing"
	"testing/iotest"
)

var testKind = Kind{SaveAs: "CSV", MaxBytes: 1 << 20, MaxLineBytes: 1 << 10}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		encoding    Encoding
		bytes, want string
	}{
		{"", "Иван\n", "Иван\n"},
		{"", "a\ufffdb", "a\ufffdb"},
		{"", "\xff\xfe\x18\x04\r\x00\n\x00", "И\n"},
		{"", "\xfe\xff\x04\x18", "И"},
		{"utf-16be", "\x00a\x04\x18", "aИ"},
		{"Windows-1251", "\xc8\xe2\xe0\xed", "Иван"},
		{"cp1251", "\ufeffИван\ufffd", "Иван\ufffd"},
		{"latin1", "Zo\xeb", "Zoë"},
		{"shift_jis", "\x93\x8c\x8b\x9e", "東京"},
	} {
		got, err := testKind.Read(iotest.OneByteReader(strings.NewReader(c.bytes)), c.encoding)
		if err != nil || got != c.want {
			t.Errorf("%q as %q: got %q, %v", c.bytes, c.encoding, got, err)
		}
	}
}

func TestBytesThatDoNotFitNameTheirLineAndTheFlag(t *testing.T) {
	for _, c := range []struct {
		encoding Encoding
		bytes    string
	}{
		{"", "a\n\xc8\xe2\xe0\xed\n"},
		{"", "\ufeffa\nZo\xeb"},
		{"", "\xff\xfea\x00\n\x00\x00\xd8a\x00"},
		{"", "\na\x00b\x00"},
		{"utf8", "a\r\n\xff"},
		{"windows-1252", "a\n\x81"},
		{"shift_jis", "a\n\x93"},
	} {
		got, err := testKind.Read(strings.NewReader(c.bytes), c.encoding)
		if LineOf(err) != 2 || !strings.Contains(err.Error(), "--encoding") {
			t.Errorf("%q as %q: got %q, %v", c.bytes, c.encoding, got, err)
		}
	}
}
