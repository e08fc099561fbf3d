package source

import (
	"strings"
	"unicode"
)

// longestExcerpt is in characters. A longer line is cut at its end, so that
// columns still hold, and a place beyond the cut has no excerpt.
const longestExcerpt = 240

// canShow reports whether an excerpt can show a place, in a document of so many lines.
func (d Document) canShow(at Location, lineCount int) bool {
	index := at.Line - d.Line
	isInside := index >= 0 && index < lineCount
	lacksStartOfLine := index == 0 && d.indent > 0
	return isInside && !lacksStartOfLine && at.Column <= longestExcerpt
}

// maskedExcerpt is the excerpt for a place that did not parse, and so might hold anything.
func (d Document) maskedExcerpt(at Location) string {
	lines := strings.Split(d.Text, "\n")
	index := at.Line - d.Line
	if !d.canShow(at, len(lines)) || MayHoldSecret(d.Text) || IsSecretLine(lines, index) {
		return ""
	}
	return Mask(clip(lines[index], longestExcerpt))
}

// Mask replaces the letters and digits of a line's value with *. The key and the
// punctuation that remain show a syntax error, and no secret.
func Mask(line string) string {
	if harmlessLine().MatchString(line) {
		return line
	}
	hide := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return '*'
		}
		return r
	}
	key := leadingKey().FindString(line)
	return key + strings.Map(hide, line[len(key):])
}
