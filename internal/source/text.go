package source

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark is U+FEFF, with which a file may start to declare its encoding.
const ByteOrderMark = "\uFEFF"

var lineEndings = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Text turns a file into UTF-8 without byte order marks, whose lines end in \n. The file is
// in UTF-8, or in UTF-16 with a byte order mark. Invalid bytes become U+FFFD, as they do for
// kubectl. Lines and columns stay what an editor shows.
func Text(data []byte) string {
	// BOMOverride does not replace invalid bytes after a UTF-8 mark, so the UTF-8 decoder follows it.
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder())
	text, _, _ := transform.String(decoder, string(data)) // These decoders never fail.
	if strings.Contains(text, "\r") {
		text = lineEndings.Replace(text)
	}
	// Files that were joined with cat have a mark at the start of each.
	return strings.ReplaceAll(strings.TrimLeft(text, ByteOrderMark), "\n"+ByteOrderMark, "\n")
}
