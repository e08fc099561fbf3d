package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// templateText is a template, with where it is written.
type templateText struct {
	text  string
	start plan.Place
	// isOneField is set for the text of a scalar, whose lines are not those of the file.
	isOneField bool
	// dir is where its paths start, and where its helpers lie.
	dir string
	// lacks is that of the state values.
	lacks string
}

func (t templateText) placeOf(line int) plan.Place {
	if t.isOneField {
		return t.start
	}
	return plan.Place{Path: t.start.Path, Line: t.start.Line + line - 1}
}

// rendered is the output of a template.
type rendered struct {
	plan.Draft
	// branchedOn, if set, is something unknown that the template has asked about, and so has had to guess.
	branchedOn string
	// mayLack is the lack of the state values, if the template reads those.
	mayLack string
}

// execution is what the functions of a running template report.
type execution struct {
	// met is the last unknown that a function has given or been given.
	met        string
	branchedOn string
	// depth counts the calls of include and tpl that have not returned.
	depth int
}

// maxBlanked bounds the lines of one template that are given up as unknown.
const maxBlanked = 50

// render runs a template. A line that fails for want of something unknown is itself unknown, and the rest is tried again.
func (e *evaluation) render(t templateText, data templateData) (rendered, error) {
	if !strings.Contains(t.text, "{{") {
		return rendered{Draft: plan.AsWritten(t.text, t.start)}, nil
	}
	var first error
	var branchedOn string
	for range maxBlanked {
		output, err := e.execute(t, data)
		if err == nil {
			output.branchedOn = cmp.Or(output.branchedOn, branchedOn)
			return output, nil
		}
		at, failure := e.explain(t, err)
		what := e.causeOf(t, err)
		if what == "" {
			return rendered{}, cmp.Or(first, error(failure))
		}
		first = cmp.Or(first, lacking(what, failure))
		blanked, isGuess := blank(t.text, at, e.unknowns.Mark("%s", what))
		if blanked == t.text {
			break
		}
		if isGuess {
			branchedOn = what
		}
		t.text = blanked
	}
	return rendered{}, first
}

// causeOf gives the unknown that may have made a template fail, or "".
func (e *evaluation) causeOf(t templateText, err error) string {
	if _, hasRun := errors.AsType[template.ExecError](err); !hasRun {
		return ""
	}
	if what := e.unknowns.In(err.Error()); what != "" {
		return what
	}
	// A mark is a word, where the real value may be a mapping, a list or a number.
	if wrongType.MatchString(err.Error()) {
		return cmp.Or(e.running.met, t.lacks, e.anyUnknownIn(t))
	}
	return t.lacks
}

var wrongType = regexp.MustCompile(`in type (string|interface)|expected \w+; got string|incompatible types`)

// anyUnknownIn names an unknown that a template may have been handed among the state values.
func (e *evaluation) anyUnknownIn(t templateText) string {
	if len(e.unknowns) == 0 || !strings.Contains(t.text, "Values") {
		return ""
	}
	return "a state value that is not known"
}

const mainTemplate = "helmfile"

func (e *evaluation) execute(t templateText, data templateData) (rendered, error) {
	e.running = execution{}
	parsed, err := e.parseTemplate(t.dir, t.text)
	if err != nil {
		return rendered{}, err
	}
	output := newLineWriter(parsed, t)
	if err := parsed.Execute(output, data); err != nil {
		return rendered{}, err
	}
	result := rendered{Draft: output.draft(), branchedOn: e.running.branchedOn}
	if strings.Contains(t.text, "Values") {
		result.mayLack = t.lacks
	}
	return result, nil
}

// parseTemplate gives a text the functions, and the helpers that lie in a folder.
func (e *evaluation) parseTemplate(dir, text string) (*template.Template, error) {
	helpers, err := e.helpersIn(dir)
	if err != nil {
		return nil, err
	}
	own, err := helpers.Clone()
	if err != nil {
		return nil, err
	}
	include := func(name string, data any) (string, error) { return e.executeNested(own, name, data) }
	return own.Funcs(template.FuncMap{"include": include}).New(mainTemplate).Option("missingkey=error").Parse(text)
}

func (e *evaluation) helpersIn(dir string) (*template.Template, error) {
	if known := e.templates[dir]; known != nil {
		return known, nil
	}
	helpers := template.New("").Option("missingkey=error").Funcs(e.functions(dir))
	for _, path := range slices.Sorted(slices.Values(e.Files.Glob(dir, "_*.tpl"))) {
		text, err := e.readText(path, plan.Place{Path: path})
		if err != nil {
			return nil, err
		}
		if _, err := helpers.New(mainTemplate).Parse(text); err != nil {
			_, failure := e.explain(templateText{start: plan.Place{Path: path, Line: 1}}, err)
			return nil, failure
		}
	}
	e.templates[dir] = helpers
	return helpers, nil
}

// executeNested serves include and tpl.
func (e *evaluation) executeNested(among *template.Template, name string, data any) (string, error) {
	const maxDepth = 100
	if e.running.depth == maxDepth {
		return "", errors.New("it calls itself in an endless loop")
	}
	e.running.depth++
	defer func() { e.running.depth-- }()
	var output bytes.Buffer
	err := among.ExecuteTemplate(&output, name, data)
	return output.String(), err
}

var (
	errorPosition = regexp.MustCompile(`template: [^:\n]*:(\d+)(?::(\d+))?: (?:executing "[^"]*" at )?`)
	// ownFailure matches what comes before a message that the template has worded itself.
	ownFailure = regexp.MustCompile(`(?s)^<.*>: error calling (fail|required): `)
	// quotedValue matches the one error of Go's templates that quotes a value by itself.
	quotedValue = regexp.MustCompile(`(?s)(range can't iterate over) .*`)
)

// explain puts an error at the outermost line that it names, and words it as the innermost does.
func (e *evaluation) explain(t templateText, err error) (at position, _ *problem.Problem) {
	if known, isKnown := errors.AsType[*problem.Problem](err); isKnown {
		return at, known
	}
	message := err.Error()
	at.line = 1
	if positions := errorPosition.FindAllStringSubmatchIndex(message, -1); len(positions) > 0 {
		outermost := errorPosition.FindStringSubmatch(message)
		at.line, _ = strconv.Atoi(outermost[1])
		at.column, _ = strconv.Atoi(outermost[2]) // An error of the parser has none.
		message = message[positions[len(positions)-1][1]:]
	}
	message = ownFailure.ReplaceAllString(message, "")
	message = quotedValue.ReplaceAllString(message, "$1 a value that is no list or mapping")
	return at, t.placeOf(at.line).Problem("the template does not render: %s", message).
		Fix("correct it, or give the value that it needs")
}

// parse reads what a template has written. A mark may stand where the real value would have parsed.
func (e *evaluation) parse(output rendered) ([]*source.Tree, error) {
	documents, err := e.Parse(output.Draft)
	if err != nil {
		return nil, lacking(cmp.Or(e.unknowns.In(output.Text), output.branchedOn), problem.From(err, e.Path))
	}
	return documents, nil
}

// errUnknown is the failure of a function that can do nothing with a mark.
func errUnknown(mark string) error { return fmt.Errorf("%s is not known", mark) }
