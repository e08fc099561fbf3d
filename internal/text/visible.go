// Package text words lists and counts (count.go), guesses at misspellings (spelling.go), and
// makes text from users' files safe to print (visible.go and json.go).
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Line returns text as one line that neither a terminal nor a CI runner acts
// on. Hidden characters are spelt as in Go: \n, \x1b, \u202e.
func Line(text string) string {
	text = Visible(text)
	// GitHub Actions, Azure Pipelines and TeamCity take these for commands anywhere in a line.
	if strings.Contains(text, "##") {
		for _, marker := range []string{"##", "##vso", "##teamcity"} {
			text = strings.ReplaceAll(text, marker+"[", marker+`\[`)
		}
	}
	// GitHub Actions also takes "::" for a command, after any indentation.
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		indentation := strings.TrimSuffix(text, rest)
		return indentation + `\` + rest
	}
	return text
}

// Lines splits text at its line ends, and passes each line through Source.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, Source(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// Source is Line for a line of a file, whose tabs become spaces.
func Source(line string) string { return Line(strings.ReplaceAll(line, "\t", "    ")) }

// Visible spells out hidden characters and bytes that are not UTF-8.
func Visible(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var out []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\x%02x`, text[0])
		case isHidden(r):
			quoted := fmt.Sprintf("%+q", r)
			out = append(out, quoted[1:len(quoted)-1]...)
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}

// isHidden reports whether r draws nothing, or changes how other text is drawn.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == '\x7f'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Width counts the terminal cells that text takes.
func Width(text string) int {
	cells := 0
	for _, r := range text {
		cells += runeWidth(r)
	}
	return cells
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if isCombining := unicode.In(r, unicode.Mn, unicode.Me); isCombining {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Truncate shortens text to at most limit characters, the last an ellipsis.
func Truncate(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}
