package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode"
)

var (
	parserMessage = lazyRegexp(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	// stringOrComment also takes apostrophes in plain text for quotes, which
	// only matters on a line that is broken anyway.
	stringOrComment = lazyRegexp(`"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|\s)#.*`)
	blockHeader     = lazyRegexp(`[:-]\s+[|>][-+0-9]*\s*$`)
	lonePlaceholder = lazyRegexp(`^\s*\$(\{[^{}]*\}|\w+|\(.*\))\s*$`)
)

func (d Document) errorAt(line, column int, message, remedy string) *Error {
	location := Location{Path: d.Path, Line: line, Column: column}
	location.Excerpt = d.unparsedExcerpt(location)
	return &Error{Location: location, Message: message, Remedy: remedy}
}

// errorOn points at the first character of a line.
func (d Document) errorOn(line int, message, remedy string) *Error {
	text := d.line(line)
	return d.errorAt(line, 1+len(text)-len(strings.TrimLeft(text, " ")), message, remedy)
}

func (d Document) templateError(line int) *Error {
	err := d.errorOn(line, "this is a template, not YAML: something has yet to fill it in", "render the file first")
	err.Templated = true
	return err
}

// encodingError explains the NUL byte at an offset. Text leaves one beside nearly every
// character of a file in an encoding that it does not read.
func (d Document) encodingError(offset int) *Error {
	line, column := d.position(offset)
	return &Error{
		Location: Location{Path: d.Path, Line: line, Column: column},
		Message:  "the file holds NUL bytes, so it is probably in UTF-32, or in UTF-16 without a byte order mark",
		Remedy:   "save the file as UTF-8",
	}
}

// noBreakSpace comes with text that is pasted from a web page. To YAML it is a
// letter, so what it indents becomes a key of the wrong mapping.
const noBreakSpace = "\u00a0"

func (d Document) noBreakError(line int) *Error {
	return d.errorOn(line, "the line is indented with a no-break space (U+00A0)", "indent with plain spaces")
}

// syntaxError explains why the parser refused text, which is d.Text masked.
func (d Document) syntaxError(text string, cause error) *Error {
	if err := d.foreignText(); err != nil {
		return err
	}
	if err := d.brokenJSON(); err != nil {
		return err
	}
	line, problem := findProblem(text, cause)
	line += d.Line - 1
	content := d.line(line)
	indentation := content[:len(content)-len(strings.TrimLeft(content, " \t"))]
	switch {
	case strings.Contains(problem, "exceeded max depth"):
		return d.errorOn(line, tooDeep, flatten)
	case strings.Contains(indentation, "\t") || strings.Contains(problem, "tab character"):
		return d.errorOn(line, "the line is indented with a tab, which YAML forbids", "indent with spaces")
	case strings.HasPrefix(content[len(indentation):], noBreakSpace):
		return d.noBreakError(line)
	}
	message, remedy := explain(problem)
	return d.errorOn(line, "not valid YAML: "+message, remedy)
}

// foreignText finds what is no YAML at all: git's conflict markers, what
// pasting leaves behind, a template's actions, or binary data.
func (d Document) foreignText() *Error {
	number, blockIndent := d.Line-1, -1
	for line := range strings.Lines(d.Text) {
		number++
		if isMarker(line, "<<<<<<<") || isMarker(line, "=======") || isMarker(line, ">>>>>>>") {
			return d.errorAt(number, 1, "the file holds a merge conflict marker", "resolve the conflict")
		}
		if strings.HasPrefix(line, "```") {
			return d.errorAt(number, 1, "the file holds a Markdown code fence", "remove the lines that start with ```")
		}
		if key, _, found := strings.Cut(line, ":"+noBreakSpace); found && !strings.ContainsAny(key, ":#") {
			return d.errorOn(number, "a no-break space (U+00A0) follows the key's colon", "put a plain space there")
		}
		if at := strings.IndexFunc(line, isForbidden); at >= 0 {
			return &Error{
				Location: Location{Path: d.Path, Line: number, Column: 1 + len([]rune(line[:at]))},
				Message: fmt.Sprintf(
					"the line holds the control character %U, which YAML forbids",
					[]rune(line[at:])[0],
				),
				Remedy: "remove it, and save the file as UTF-8 text",
			}
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if blockIndent >= 0 && (indent > blockIndent || isBlank(line)) {
			continue
		}
		if hasTemplateAction(line) || strings.Contains(line, "$") && lonePlaceholder().MatchString(line) {
			return d.templateError(number)
		}
		blockIndent = -1
		if strings.ContainsAny(line, "|>") && blockHeader().MatchString(line) {
			blockIndent = indent
		}
	}
	return nil
}

func isForbidden(r rune) bool {
	return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\u0085' || r == 0xFFFE || r == 0xFFFF
}

// hasTemplateAction looks for the {{ of Go and Jinja, and Jinja's {%, outside
// strings and comments.
func hasTemplateAction(line string) bool {
	opens := func(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }
	return opens(line) && opens(stringOrComment().ReplaceAllString(line, ""))
}

// brokenJSON explains a document that starts as JSON does, and is not valid.
func (d Document) brokenJSON() *Error {
	inside, isObject := strings.CutPrefix(strings.TrimLeft(d.Text, jsonSpace), "{")
	if !isObject || !strings.HasPrefix(strings.TrimLeft(inside, jsonSpace), `"`) {
		return nil
	}
	var syntaxErr *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(d.Text), &struct{}{}), &syntaxErr) {
		return nil
	}
	passed := strings.TrimRight(d.Text[:syntaxErr.Offset], jsonSpace)
	at := d.after(max(0, len(passed)-1))
	problem := syntaxErr.Error()
	remedy := "look for a missing comma, quote or bracket here or just above"
	switch {
	case strings.Contains(problem, "exceeded max depth"):
		return d.errorAt(at.Line, at.indent+1, tooDeep, flatten)
	case strings.Contains(problem, "unexpected end"):
		problem = "it ends before its brackets are closed"
		remedy = "check whether the file was cut short"
	case MayHoldSecret(d.Text):
		problem = "unexpected character"
	}
	return d.errorAt(at.Line, at.indent+1, "not valid JSON: "+problem, remedy)
}

// findProblem returns the line at fault. The parser names the line on which
// the enclosing block began, so this looks for the fewest lines that fail in
// the same way.
func findProblem(text string, cause error) (line int, problem string) {
	// Each probe parses the text again, which must not take long.
	const longestSearch = 1 << 20
	problem = cause.Error()
	if match := parserMessage().FindStringSubmatch(problem); match != nil {
		line, _ = strconv.Atoi(match[1])
		problem = match[2]
	}
	if len(text) > longestSearch {
		return max(1, line), problem
	}
	var ends []int
	end := 0
	for content := range strings.Lines(text) {
		end += len(content)
		ends = append(ends, end)
	}
	// The parser takes a block on its first line for one without a position.
	failure := func(end int) string {
		_, err := parseYAML("\n" + text[:end])
		return fmt.Sprint(err)
	}
	whole := failure(len(text))
	return 1 + sort.Search(len(ends)-1, func(i int) bool { return failure(ends[i]) == whole }), problem
}

// explain rewords the parser's commonest complaints. It never quotes the
// input, which may be secret.
func explain(problem string) (message, remedy string) {
	const align = "align the line with its siblings"
	for _, known := range [][3]string{
		{"unexpected end of stream", "a quoted string is never closed", "close the quote, and check whether the file was cut short"},
		{"expected ',' or ']'", "a [ list lacks a comma or its closing ]", "add the comma or the bracket"},
		{"expected ',' or '}'", "a { mapping lacks a comma or its closing }", "add the comma or the brace"},
		{"expected node content", "a value is missing, or a bracket is never closed", "add the value or the bracket"},
		{"expected key", "the line does not fit the mapping that it is in", align + ", and look for a stray quote"},
		{"expected '-' indicator", "the line does not fit the list that it is in", align},
		{"expected ':'", "a key lacks its colon, or the space after it", `write "key: value"`},
		{"mapping values are not allowed", "a key stands where a value is going on", align + `, look for a missing colon above, or quote a value that holds ": "`},
		{"sequence entries are not allowed", "a list item stands where a value is going on", "start the list on a line of its own, or quote the value"},
		{"cannot start any token", "a value starts with a character that YAML reserves", "quote the value"},
		{"unknown anchor", "an alias names an anchor that this document does not define above it", "define the anchor, or quote a value that starts with *"},
		{"alphabetic or numeric", "a value starts with * or &, but is no alias or anchor", "quote the value"},
		{"unknown escape", "a double-quoted string holds an unknown \\ escape", "double the backslash, or use single quotes"},
		{"<document start>", "text follows the end of the document", align + ", or start another document with ---"},
	} {
		if strings.Contains(problem, known[0]) {
			return known[1], known[2]
		}
	}
	return problem, "correct the syntax here or just above"
}
