package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// The limits on input. Each is far above anything real.
const (
	// MaxFileBytes bounds one file or stream.
	MaxFileBytes = 512 << 20
	// MaxDocumentBytes bounds what is parsed at once: a document, or one item
	// of a long List. The API server takes no object above 3 MiB.
	MaxDocumentBytes = 16 << 20
	// MaxDepth bounds the nesting of mappings and sequences.
	MaxDepth = 500
	// MaxAliasValues bounds the values that aliases add to one document.
	MaxAliasValues = 1_000_000
)

var errTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", MaxFileBytes>>20)

// ReadFile reads a file or a pipe, and refuses one above MaxFileBytes.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadOpen(file)
}

// ReadOpen is ReadFile for one that is open.
func ReadOpen(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	switch {
	case info.Size() > MaxFileBytes:
		return nil, errTooLarge
	case !info.Mode().IsRegular():
		return ReadAll(file)
	}
	// With its size known, a large file is not copied as it is read.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxFileBytes))
	return data.Bytes(), err
}

// ReadAll reads a stream, and refuses one above MaxFileBytes.
func ReadAll(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, MaxFileBytes+1))
	if len(data) > MaxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}

// Text turns a file in UTF-8, UTF-16 or UTF-32 into UTF-8 without byte order
// marks, whose lines end in \n. Bytes that are no character become U+FFFD, as
// they do for kubectl. Lines and columns stay what an editor shows.
func Text(data []byte) string {
	decoded, _ := Encoding(data).NewDecoder().Bytes(data) // These decoders replace, and never fail.
	text := string(decoded)
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	}
	const mark = "\uFEFF"
	if strings.Contains(text, mark) {
		// Files that were joined with cat have a mark at the start of each.
		text = strings.ReplaceAll(strings.TrimLeft(text, mark), "\n"+mark, "\n")
	}
	return text
}

// Encoding is the table in section 5.2 of the YAML specification. A BOMOverride
// would lose UTF-32 and unmarked UTF-16, in which stored inventories may be.
func Encoding(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
	case bytes.HasPrefix(data, []byte{0xff, 0xfe, 0, 0}), bytes.HasPrefix(data[1:], []byte{0, 0, 0}):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case data[0] == 0 && data[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case data[0] == 0xff && data[1] == 0xfe, data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF8
}
