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
	// These decoders never fail. The second is for invalid bytes, which BOMOverride leaves in UTF-8.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	text, _ = unicode.UTF8.NewDecoder().String(text)
	if strings.Contains(text, "\r") {
		text = lineEndings.Replace(text)
	}
	// Files that were joined with cat have a mark at the start of each.
	return strings.ReplaceAll(strings.TrimLeft(text, ByteOrderMark), "\n"+ByteOrderMark, "\n")
}
