package plan

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Unknowns maps marks to what they stand for, such as "the output of exec". A mark is a word that takes the place
// of a value which cannot be known, and is found again wherever that value ends up.
type Unknowns map[string]string

const markPrefix = "not-known-"

var markPattern = regexp.MustCompile(markPrefix + `[0-9a-f]{6}`)

// Mark depends only on what it stands for, so that it is the same in a base.
func (u Unknowns) Mark(format string, args ...any) string {
	what := fmt.Sprintf(format, args...)
	mark := fmt.Sprintf("%s%.3x", markPrefix, sha256.Sum256([]byte(what)))
	u[mark] = what
	return mark
}

// In says what the first mark in a text stands for. It is empty for a text that is all known.
func (u Unknowns) In(text string) string { return u[FirstMark(text)] }

// FirstMark is empty if the text has none.
func FirstMark(text string) string {
	if !strings.Contains(text, markPrefix) {
		return ""
	}
	return markPattern.FindString(text)
}

// Explain puts what each mark stands for in its place.
func (u Unknowns) Explain(text string) string {
	return markPattern.ReplaceAllStringFunc(text, func(mark string) string { return "<" + u[mark] + ">" })
}
