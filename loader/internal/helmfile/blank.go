package helmfile

import (
	"regexp"
	"strconv"
	"strings"
)

// position is a place in a template. Its line counts from 1, and its column is in bytes from 0.
type position struct{ line, column int }

var (
	// actionParts matches what stands before the pipeline of an action, and after it.
	actionParts = regexp.MustCompile(`(?s)^(\{\{-?\s*((?:else\s+)?(?:if|with)\b|range\b)?\s*` +
		`(\$\w*(?:\s*,\s*\$\w+)?\s*:?=)?).*?(\s*-?\}\})$`)
	opensBlock  = regexp.MustCompile(`\{\{-?\s*(if|with|range)\b`)
	closesBlock = regexp.MustCompile(`\{\{-?\s*end\b`)
)

// blank takes out the action at a position, which cannot be run. What it would write or assign becomes a mark.
// A condition becomes false and a loop empty, which is a guess, unless the whole block can be marked as one line.
func blank(text string, at position, mark string) (blanked string, isGuess bool) {
	lines := strings.SplitAfter(text, "\n")
	if at.line < 1 || at.line > len(lines) {
		return text, false
	}
	line := lines[at.line-1]
	lineStart := len(strings.Join(lines[:at.line-1], ""))
	offset := min(lineStart+at.column, len(text))
	start := strings.LastIndex(text[:offset], "{{")
	length := strings.Index(text[offset:], "}}")
	if start < 0 || length < 0 {
		return text, false
	}
	end := offset + length + len("}}")
	parts := actionParts.FindStringSubmatch(text[start:end])
	before := parts[1]
	keyword := parts[2]
	assignment := parts[3]
	after := parts[4]
	// The lines keep their numbers.
	breaks := strings.Repeat("\n", strings.Count(text[start:end], "\n")-strings.Count(before+after, "\n"))
	with := func(pipeline string) string {
		return text[:start] + before + " " + pipeline + breaks + after + text[end:]
	}
	switch opened := len(opensBlock.FindAllString(line, -1)); {
	case keyword == "" && assignment != "":
		return with(strconv.Quote(mark)), false
	case keyword == "" && strings.HasPrefix(before, "{{-"):
		return with(strconv.Quote(" " + mark)), false
	case keyword == "":
		return with(strconv.Quote(mark)), false
	case opened > 0 && opened == len(closesBlock.FindAllString(line, -1)):
		first := lineStart + strings.Index(line, "{{")
		last := lineStart + strings.LastIndex(line, "}}") + len("}}")
		return text[:first] + mark + text[last:], false
	case keyword == "range":
		return with("list"), true
	}
	return with("false"), true
}
