package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is the name of a text encoding, as web browsers know them: windows-1251, latin1,
// shift_jis. Empty means UTF-8. A file's byte-order mark overrides it.
type Encoding string

// Check returns an error if there is no such encoding.
func (e Encoding) Check() error {
	_, err := e.decoder()
	return err
}

func (e Encoding) decoder() (transform.Transformer, error) {
	found, err := htmlindex.Get(string(cmp.Or(e, "utf-8")))
	if err != nil {
		return nil, fmt.Errorf("the encoding %s is unknown; use a name such as windows-1252, koi8-r, shift_jis or utf-16le", Show(string(e)))
	}
	if found == unicode.UTF8 {
		return transform.Nop, nil // so that a bad byte can be told from a U+FFFD that the file really has
	}
	return found.NewDecoder(), nil
}

// ErrEncoding is in the error for bytes that do not fit the encoding.
var ErrEncoding = errors.New("the bytes of this line do not fit the encoding")

// decoded is text on its way from an encoding to UTF-8.
type decoded struct {
	io.Reader
	from Encoding
	// marked says that a byte-order mark named the encoding.
	marked bool
	// replaces says that the decoder turns what does not fit into U+FFFD, without an error.
	replaces bool
}

// decode reads r, whose first bytes are head.
func (e Encoding) decode(r io.Reader, head []byte) (decoded, error) {
	decoder, err := e.decoder()
	if err != nil {
		return decoded{}, err
	}
	d := decoded{
		Reader:   transform.NewReader(r, unicode.BOMOverride(decoder)),
		from:     cmp.Or(e, "UTF-8"),
		replaces: decoder != transform.Nop,
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		d = decoded{Reader: d.Reader, from: "UTF-16", marked: true, replaces: true}
	case bytes.HasPrefix(head, []byte("\ufeff")):
		d = decoded{Reader: d.Reader, from: "UTF-8", marked: true}
	}
	return d, nil
}

// fits reports whether all the bytes behind a decoded line were of the encoding.
func (d decoded) fits(line []byte) bool {
	if d.replaces {
		return !bytes.ContainsRune(line, utf8.RuneError)
	}
	return utf8.Valid(line)
}

func (d decoded) misfit(line int) error {
	if d.marked {
		return ErrorAt(line, "%w %s, which the byte-order mark names and --encoding cannot override; the file is damaged or cut short", ErrEncoding, d.from)
	}
	return ErrorAt(line, "%w %s; name the right one with --encoding, such as windows-1252 or windows-1251", ErrEncoding, d.from)
}
