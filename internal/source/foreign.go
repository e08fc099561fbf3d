package source

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// stringOrComment also takes apostrophes in plain text for quotes, which
	// only matters on a line that is broken anyway.
	stringOrComment   = lazyRegexp(`"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|\s)#.*`)
	blockScalarHeader = lazyRegexp(`[:-]\s+[|>][-+0-9]*\s*$`)
	lonePlaceholder   = lazyRegexp(`^\s*\$(\{[^{}]*\}|\w+|\(.*\))\s*$`)
)

// foreignTextError explains the first line that is not YAML at all, or gives nil.
func (d Document) foreignTextError() *Error {
	number := d.Line - 1
	// A block scalar may hold template actions as text. It lasts while lines are indented deeper than its header.
	inBlockScalar := false
	headerIndent := 0
	for line := range strings.Lines(d.Text) {
		number++
		if err := d.strayTextError(number, line); err != nil {
			return err
		}
		indent := indentOf(line)
		if inBlockScalar && (indent > headerIndent || isBlank(line)) {
			continue
		}
		if hasTemplateAction(line) || isLonePlaceholder(line) {
			return d.templateError(number)
		}
		inBlockScalar = strings.ContainsAny(line, "|>") && blockScalarHeader().MatchString(line)
		headerIndent = indent
	}
	return nil
}

// strayTextError explains what a merge, a paste or binary data has left on a line, or gives nil.
func (d Document) strayTextError(number int, line string) *Error {
	if isMarker(line, "<<<<<<<") || isMarker(line, "=======") || isMarker(line, ">>>>>>>") {
		return d.errorAt(number, 1, "the file holds a merge conflict marker", "resolve the conflict")
	}
	if strings.HasPrefix(line, "```") {
		return d.errorAt(number, 1, "the file holds a Markdown code fence", "remove the lines that start with ```")
	}
	if key, _, found := strings.Cut(line, ":"+noBreakSpace); found && !strings.ContainsAny(key, ":#") {
		return d.errorOnLine(number, "a no-break space (U+00A0) follows the key's colon", "put a plain space there")
	}
	if at := strings.IndexFunc(line, isForbidden); at >= 0 {
		character, _ := utf8.DecodeRuneInString(line[at:])
		return &Error{
			Location: Location{Path: d.Path, Line: number, Column: 1 + utf8.RuneCountInString(line[:at])},
			Message:  fmt.Sprintf("the line holds the control character %U, which YAML forbids", character),
			Remedy:   "remove it, and save the file as UTF-8 text",
		}
	}
	return nil
}

// isForbidden reports whether YAML allows a character nowhere.
func isForbidden(r rune) bool {
	switch r {
	case '\t', '\n', '\u0085':
		return false
	case '\uFFFE', '\uFFFF':
		return true
	}
	return unicode.IsControl(r)
}

// hasTemplateAction looks for the {{ of Go and Jinja, and Jinja's {%, outside
// strings and comments.
func hasTemplateAction(line string) bool {
	opens := func(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }
	return opens(line) && opens(stringOrComment().ReplaceAllString(line, ""))
}

// isLonePlaceholder reports whether a line is only ${VAR}, $(VAR) or $VAR.
func isLonePlaceholder(line string) bool {
	return strings.Contains(line, "$") && lonePlaceholder().MatchString(line)
}
