// Package jsonnet evaluates a Jsonnet file, and reads its imports through a disk.FS.
package jsonnet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

// Output is what a file evaluates to.
type Output struct {
	// Documents is the JSON of the value or, for a list, of its items. It has one line.
	Documents string
	// Read lists the absolute paths of the file and its imports.
	Read []string
	Err  *source.Error
}

// Evaluate cannot be stopped, so a caller that needs limits runs it in a child process.
func Evaluate(files disk.FS, path string) Output {
	imports := &importer{files: files, contents: map[string]gojsonnet.Contents{}}
	machine := gojsonnet.MakeVM()
	machine.Importer(imports)
	machine.SetTraceOut(io.Discard)
	text, err := machine.EvaluateFile(path)
	if err != nil {
		return Output{Read: imports.read, Err: imports.explain(path, err)}
	}

	var items []json.RawMessage
	if json.Unmarshal([]byte(text), &items) != nil {
		items = []json.RawMessage{[]byte(text)}
	}
	var documents bytes.Buffer
	for _, item := range items {
		_ = json.Compact(&documents, item) // The evaluator has written it.
	}
	return Output{Documents: documents.String(), Read: imports.read}
}

type importer struct {
	files disk.FS
	// contents keeps what has been read, since the library wants the same value each time.
	contents map[string]gojsonnet.Contents
	read     []string
}

func (i *importer) Import(from, name string) (gojsonnet.Contents, string, error) {
	path := i.files.Join(filepath.Dir(from), name)
	if known, isRead := i.contents[path]; isRead {
		return known, path, nil
	}

	i.read = append(i.read, path)
	data, err := i.files.Read(path)
	if err != nil {
		return gojsonnet.Contents{}, "", fmt.Errorf("cannot import %s: %w", name, err)
	}
	i.contents[path] = gojsonnet.MakeContents(source.Text(data))
	return i.contents[path], path, nil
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
