package text

import (
	"bytes"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON escapes what JSON allows in a string but a terminal or a CI runner
// would act on. The decoded value does not change.
func JSON(encoded []byte) []byte {
	encoded = bytes.ReplaceAll(encoded, []byte("##"), []byte(`#\u0023`))
	out := make([]byte, 0, len(encoded))
	for {
		at := bytes.IndexFunc(encoded, func(r rune) bool { return r != '\n' && isHidden(r) })
		if at < 0 {
			return append(out, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[at:])
		out = append(out, encoded[:at]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		encoded = encoded[at+size:]
	}
}
