package source

import (
	"strings"
	"unicode"
)

// longestExcerpt is in characters. A longer line is cut at its end, so that
// columns still hold, and a place beyond the cut has no excerpt.
const longestExcerpt = 240

// unparsedExcerpt is the excerpt for a place whose meaning is not known.
func (d Document) unparsedExcerpt(at Location) string {
	lines := strings.Split(d.Text, "\n")
	number := at.Line - d.Line
	outOfSight := number < 0 || number >= len(lines) || at.Column > longestExcerpt || number == 0 && d.indent > 0
	if outOfSight || MayHoldSecret(d.Text) || IsSecretLine(lines, number) {
		return ""
	}
	return Mask(clip(lines[number], longestExcerpt))
}

// Mask keeps the key and the punctuation of a line, and hides the words of its value. That
// shows a fault of syntax, and no secret, whatever the key is called.
func Mask(line string) string {
	if harmless().MatchString(line) {
		return line
	}
	key := leadingKey().FindString(line)
	return key + strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return '*'
		}
		return r
	}, line[len(key):])
}
