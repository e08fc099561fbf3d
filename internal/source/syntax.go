package source

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
)

var parserMessage = lazyRegexp(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// syntaxError explains why the YAML parser refused text, which is d.Text with its escapes.
func (d Document) syntaxError(text string, cause error) *Error {
	if err := d.foreignTextError(); err != nil {
		return err
	}
	if err := d.jsonError(); err != nil {
		return err
	}
	line, problem := findProblem(text, cause)
	line += d.Line - 1
	written := d.line(line)
	unindented := strings.TrimLeft(written, " \t")
	indentation := strings.TrimSuffix(written, unindented)
	switch {
	case strings.Contains(problem, "exceeded max depth"):
		return d.errorOnLine(line, tooDeepMessage, tooDeepRemedy)
	case strings.Contains(indentation, "\t") || strings.Contains(problem, "tab character"):
		return d.errorOnLine(line, "the line is indented with a tab, which YAML forbids", "indent with spaces")
	case strings.HasPrefix(unindented, noBreakSpace):
		return d.noBreakError(line)
	}
	message, remedy := explain(problem)
	return d.errorOnLine(line, "not valid YAML: "+message, remedy)
}

// findProblem splits the parser's error into the line at fault and the complaint.
func findProblem(text string, cause error) (line int, problem string) {
	problem = cause.Error()
	if match := parserMessage().FindStringSubmatch(problem); match != nil {
		line, _ = strconv.Atoi(match[1])
		problem = match[2]
	}
	// The search parses the text several times, which must not take long.
	const longestSearch = 1 << 20
	if len(text) > longestSearch {
		return max(1, line), problem
	}
	return firstFailingLine(text), problem
}

// firstFailingLine finds the fewest leading lines that fail in the same way as the
// whole text. The parser itself only names the line on which the enclosing block began.
func firstFailingLine(text string) int {
	var lineEnds []int
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		lineEnds = append(lineEnds, end)
	}
	failureUpTo := func(end int) string {
		// The empty line is there because the parser takes its first line for "no position".
		_, err := parseYAML("\n" + text[:end])
		return fmt.Sprint(err)
	}
	whole := failureUpTo(len(text))
	failsAlike := func(i int) bool { return failureUpTo(lineEnds[i]) == whole }
	return 1 + sort.Search(len(lineEnds)-1, failsAlike)
}

// explain rewords a complaint of the parser. It never quotes the input, which may be secret.
func explain(problem string) (message, remedy string) {
	for _, known := range explanations {
		if strings.Contains(problem, known.complaint) {
			return known.message, known.remedy
		}
	}
	return problem, "correct the syntax here or just above"
}

const alignRemedy = "align the line with its siblings"

// explanations cover the parser's commonest complaints. The first that matches is used.
var explanations = []struct{ complaint, message, remedy string }{
	{
		complaint: "unexpected end of stream",
		message:   "a quoted string is never closed",
		remedy:    "close the quote, and check whether the file was cut short",
	},
	{
		complaint: "expected ',' or ']'",
		message:   "a [ list lacks a comma or its closing ]",
		remedy:    "add the comma or the bracket",
	},
	{
		complaint: "expected ',' or '}'",
		message:   "a { mapping lacks a comma or its closing }",
		remedy:    "add the comma or the brace",
	},
	{
		complaint: "expected node content",
		message:   "a value is missing, or a bracket is never closed",
		remedy:    "add the value or the bracket",
	},
	{
		complaint: "expected key",
		message:   "the line does not fit the mapping that it is in",
		remedy:    alignRemedy + ", and look for a stray quote",
	},
	{
		complaint: "expected '-' indicator",
		message:   "the line does not fit the list that it is in",
		remedy:    alignRemedy,
	},
	{
		complaint: "expected ':'",
		message:   "a key lacks its colon, or the space after it",
		remedy:    `write "key: value"`,
	},
	{
		complaint: "mapping values are not allowed",
		message:   "a key stands where a value is going on",
		remedy:    alignRemedy + `, look for a missing colon above, or quote a value that holds ": "`,
	},
	{
		complaint: "sequence entries are not allowed",
		message:   "a list item stands where a value is going on",
		remedy:    "start the list on a line of its own, or quote the value",
	},
	{
		complaint: "cannot start any token",
		message:   "a value starts with a character that YAML reserves",
		remedy:    "quote the value",
	},
	{
		complaint: "unknown anchor",
		message:   "an alias names an anchor that this document does not define above it",
		remedy:    "define the anchor, or quote a value that starts with *",
	},
	{
		complaint: "alphabetic or numeric",
		message:   "a value starts with * or &, but is no alias or anchor",
		remedy:    "quote the value",
	},
	{
		complaint: "unknown escape",
		message:   `a double-quoted string holds an unknown \ escape`,
		remedy:    "double the backslash, or use single quotes",
	},
	{
		complaint: "<document start>",
		message:   "text follows the end of the document",
		remedy:    alignRemedy + ", or start another document with ---",
	},
}
