// Package problem holds the reason why an input cannot be loaded, in a form
// that a renderer can send to its parent.
package problem

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// maxMessage, in characters, keeps a library's error to a few lines.
const maxMessage = 400

// undecoded matches the value that the YAML libraries quote when it has the wrong type.
var undecoded = regexp.MustCompile("(!!\\w+) `[^`]*`")

// Problem is an error at a line of a user's file.
type Problem struct {
	// Path is absolute. Line is 0 when the problem concerns the whole file.
	Path    string
	Line    int
	Message string
	Remedy  string
	// Cause, if set, is one that many problems share. Reports list those together.
	Cause string
	// Gap, if set, says why the problem is no fault of the files, although it leaves them unchecked.
	Gap finding.Gap
	// OfValues is set if other values may cure it.
	OfValues bool
	// AbsentFile is set if the problem is that nothing is at this absolute path.
	AbsentFile string
}

// At returns a problem whose message is formatted, redacted, put on one line and clipped.
func At(path string, line int, format string, args ...any) *Problem {
	message := undecoded.ReplaceAllString(source.Redact(fmt.Sprintf(format, args...)), "$1")
	message = strings.Join(strings.Fields(message), " ")
	if utf8.RuneCountInString(message) > maxMessage {
		message = string([]rune(message)[:maxMessage]) + "..."
	}
	return &Problem{Path: path, Line: line, Message: message}
}

// From returns the problem within err or, if there is none, puts err at path.
func From(err error, path string) *Problem {
	if known, ok := errors.AsType[*Problem](err); ok {
		return known
	}
	return At(path, 0, "%v", err)
}

// Fix adds the remedy.
func (p *Problem) Fix(format string, args ...any) *Problem {
	p.Remedy = fmt.Sprintf(format, args...)
	return p
}

// NotFetched is the problem of a remote source that is not at hand. The remedy also
// offers a command of the source's own tool.
func NotFetched(path string, line int, command, format string, args ...any) *Problem {
	failure := At(path, line, format, args...).Fix("%s, or use %s", FetchRemedy, command)
	failure.Cause = FetchCause
	return failure
}

// What is wrong with a remote source that is not at hand, and what to do.
const (
	FetchCause  = "remote sources are needed, and have not been fetched"
	FetchRemedy = "run schedlint fetch, or map it to a local copy under remotes in the config"
)

func (p *Problem) Error() string { return p.Message }

// Syntax returns the problem of a file that tree.Parse refused.
func Syntax(path string, err error) *Problem {
	failure := At(path, tree.Line(err), "%v", err)
	if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
		failure.Remedy = syntax.Remedy
	}
	return failure
}
