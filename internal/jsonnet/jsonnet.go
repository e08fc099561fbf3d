// Package jsonnet evaluates a Jsonnet file, and reads its imports through a disk.FS.
package jsonnet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

// Options are those of the jsonnet command.
type Options struct {
	// Libraries are the folders in which imports are sought, the first first.
	Libraries []string
	// External are the variables of std.extVar, and TopLevel the arguments of a file that is a function.
	External, TopLevel []Variable
	// Built holds the code of imports that are no files, by their name.
	Built map[string]string
}

// Variable is a text or, with IsCode, an expression.
type Variable struct {
	Name, Value string
	IsCode      bool
}

// Output is what a file evaluates to.
type Output struct {
	JSON string
	// Read lists the absolute paths of the file, and of all that it has tried to import.
	Read []string
	Err  *source.Error
	// Absent is the import that was not found, if that is the failure.
	Absent string
}

// Documents is the JSON of the value or, for a list, of its items. It has one line.
func (o Output) Documents() string {
	var items []json.RawMessage
	if json.Unmarshal([]byte(o.JSON), &items) != nil {
		items = []json.RawMessage{[]byte(o.JSON)}
	}
	var documents bytes.Buffer
	for _, item := range items {
		_ = json.Compact(&documents, item) // The evaluator has written it.
	}
	return documents.String()
}

// Evaluate cannot be stopped, so a caller that needs limits runs it in a child process.
func Evaluate(files disk.FS, path string, options Options, functions ...*gojsonnet.NativeFunction) Output {
	imports := &importer{files: files, options: options, contents: map[string]gojsonnet.Contents{}}
	machine := gojsonnet.MakeVM()
	machine.Importer(imports)
	machine.SetTraceOut(io.Discard)
	setAll(options.External, machine.ExtVar, machine.ExtCode)
	setAll(options.TopLevel, machine.TLAVar, machine.TLACode)
	for _, function := range functions {
		machine.NativeFunction(function)
	}
	text, err := machine.EvaluateFile(path)
	output := Output{JSON: text, Read: imports.read}
	if err != nil {
		output.Err = imports.explain(path, err)
		output.Absent = imports.absent
	}
	return output
}

func setAll(variables []Variable, setText, setCode func(name, value string)) {
	for _, variable := range variables {
		if variable.IsCode {
			setCode(variable.Name, variable.Value)
		} else {
			setText(variable.Name, variable.Value)
		}
	}
}

type importer struct {
	files   disk.FS
	options Options
	// contents keeps what has been read, since the library wants the same value each time.
	contents map[string]gojsonnet.Contents
	read     []string
	absent   string
}

func (i *importer) Import(from, name string) (gojsonnet.Contents, string, error) {
	if code, isBuilt := i.options.Built[name]; isBuilt {
		return i.keep(name, code), name, nil
	}
	for _, dir := range slices.Concat([]string{filepath.Dir(from)}, i.options.Libraries) {
		path := i.files.Join(dir, name)
		if known, isRead := i.contents[path]; isRead {
			return known, path, nil
		}
		i.read = append(i.read, path)
		data, err := i.files.Read(path)
		if err == nil {
			return i.keep(path, source.Text(data)), path, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return gojsonnet.Contents{}, "", fmt.Errorf("cannot import %s: %w", name, err)
		}
	}
	i.absent = name
	return gojsonnet.Contents{}, "", fmt.Errorf("cannot import %s: there is no such file", name)
}

func (i *importer) keep(path, code string) gojsonnet.Contents {
	if _, isKept := i.contents[path]; !isKept {
		i.contents[path] = gojsonnet.MakeContents(code)
	}
	return i.contents[path]
}

// span matches the line and the column that follow a path in an error, and the rest of the span.
var span = regexp.MustCompile(`^:\(?(\d+):(\d+)\S*\s*`)

// explain puts an error at the first place that it names in a file that was read.
func (i *importer) explain(path string, err error) *source.Error {
	at := source.Location{Path: i.files.Show(path), Line: 1, Column: 1}
	report := err.Error()
	message, _, _ := strings.Cut(report, "\n")
	first := len(report)
	for _, file := range i.read {
		start := strings.Index(report, file+":")
		if start < 0 || start >= first {
			continue
		}
		if place := span.FindStringSubmatch(report[start+len(file):]); place != nil {
			first = start
			at.Path = i.files.Show(file)
			at.Line, _ = strconv.Atoi(place[1])
			at.Column, _ = strconv.Atoi(place[2])
			message = strings.Replace(message, file+place[0], "", 1)
		}
	}

	message = source.Clip(strings.TrimPrefix(message, "RUNTIME ERROR: "))
	return &source.Error{Location: at, Message: "the Jsonnet does not evaluate: " + message, Remedy: "correct it"}
}
