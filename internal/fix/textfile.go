package fix

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

var errEncoding = errors.New("the file's encoding would not survive the change")

// replacements lists the runs of lines in which after differs from before.
func replacements(path, before, after string) []finding.Replacement {
	var runs []finding.Replacement
	for _, edit := range udiff.Lines(before, after) {
		line := 1 + strings.Count(before[:edit.Start], "\n")
		replaced := len(slices.Collect(strings.Lines(before[edit.Start:edit.End])))
		runs = append(runs, finding.Replacement{Path: path, Line: line, EndLine: line + replaced, Text: edit.New})
	}
	return runs
}

// save turns edited, a changed source.Text of data, back into a file. Lines
// that did not change keep their bytes, and the others take the file's
// encoding and the ending of the line that stood there.
func save(data []byte, edited string) ([]byte, error) {
	text := source.Text(data)
	codec := source.Encoding(data)
	if codec == unicode.UTF8 {
		codec = encoding.Nop // Bytes that are no character stay as they are.
	}
	decoded, _ := codec.NewDecoder().Bytes(data)
	if again, _ := codec.NewEncoder().Bytes(decoded); !bytes.Equal(again, data) {
		return nil, errEncoding
	}
	raw := string(decoded)
	ending := regexp.MustCompile(`\r\r\n|\r\n|\r|\n`)
	lines := regexp.MustCompile(`[^\r\n]*(?:`+ending.String()+`|$)`).FindAllString(raw, -1)
	if len(lines) == 0 {
		return nil, errEncoding
	}
	usual := cmp.Or(ending.FindString(raw), "\n")
	for _, run := range slices.Backward(replacements("", text, edited)) {
		if strings.ContainsRune(run.Text, utf8.RuneError) {
			return nil, errEncoding
		}
		nearby := lines[min(run.Line, len(lines))-1]
		written := strings.ReplaceAll(run.Text, "\n", cmp.Or(ending.FindString(nearby), usual))
		if run.EndLine > run.Line && strings.HasPrefix(nearby, byteOrderMark) {
			written = byteOrderMark + written
		}
		lines = slices.Replace(lines, run.Line-1, run.EndLine-1, written)
	}
	saved, err := codec.NewEncoder().Bytes([]byte(strings.Join(lines, "")))
	if err != nil || source.Text(saved) != edited {
		return nil, errEncoding
	}
	return saved, nil
}

const byteOrderMark = "\ufeff"
