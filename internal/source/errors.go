package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var tooDeepMessage = fmt.Sprintf("values are nested deeper than the limit of %d levels", MaxDepth)

const tooDeepRemedy = "flatten the document, or exclude the file"

// noBreakSpace comes with text that is pasted from a web page. To YAML it is a
// letter, so what it indents becomes a key of the wrong mapping.
const noBreakSpace = "\u00a0"

func (d Document) errorAt(line, column int, message, remedy string) *Error {
	location := Location{Path: d.Path, Line: line, Column: column}
	location.Excerpt = d.maskedExcerpt(location)
	return &Error{Location: location, Message: message, Remedy: remedy}
}

// errorOnLine points at the first character of a line after its indentation.
func (d Document) errorOnLine(line int, message, remedy string) *Error {
	return d.errorAt(line, 1+indentOf(d.line(line)), message, remedy)
}

func (d Document) templateError(line int) *Error {
	const message = "this is a template, not YAML: something has yet to fill it in"
	err := d.errorOnLine(line, message, "render the file first")
	err.Templated = true
	return err
}

func (d Document) noBreakError(line int) *Error {
	return d.errorOnLine(line, "the line is indented with a no-break space (U+00A0)", "indent with plain spaces")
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

func (d Document) tooLargeError() *Error {
	// A long JSON List is only parsed whole if it is not valid, so that is the cause to report.
	if err := d.jsonError(); err != nil {
		return err
	}
	message := fmt.Sprintf("the document is larger than the limit of %d MiB", MaxDocumentBytes>>20)
	return d.errorAt(d.Line, 1, message, "split it into several documents, or exclude the file")
}

// jsonError explains a document that starts as a JSON object does, and is not valid. It is nil for any other.
func (d Document) jsonError() *Error {
	inside, isObject := strings.CutPrefix(strings.TrimLeft(d.Text, whitespace), "{")
	hasQuotedKey := strings.HasPrefix(strings.TrimLeft(inside, whitespace), `"`)
	if !isObject || !hasQuotedKey {
		return nil
	}
	syntaxErr, isInvalid := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.Text), &struct{}{}))
	if !isInvalid {
		return nil
	}
	consumed := strings.TrimRight(d.Text[:syntaxErr.Offset], whitespace)
	line, column := d.position(max(0, len(consumed)-1))
	problem := syntaxErr.Error()
	remedy := "look for a missing comma, quote or bracket here or just above"
	switch {
	case strings.Contains(problem, "exceeded max depth"):
		return d.errorAt(line, column, tooDeepMessage, tooDeepRemedy)
	case strings.Contains(problem, "unexpected end"):
		problem = "it ends before its brackets are closed"
		remedy = "check whether the file was cut short"
	case MayHoldSecret(d.Text):
		// The library's message quotes the character.
		problem = "unexpected character"
	}
	return d.errorAt(line, column, "not valid JSON: "+problem, remedy)
}
