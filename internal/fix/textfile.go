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

var (
	lineEnding     = regexp.MustCompile(`\r\r\n|\r\n|\r|\n`)
	lineWithEnding = regexp.MustCompile(`[^\r\n]*(?:` + lineEnding.String() + `|$)`)
)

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

// save returns the bytes of a file whose source.Text has been edited. Unchanged lines keep their
// bytes. Changed lines take the file's encoding, and the ending of the line that stood there.
func save(data []byte, edited string) ([]byte, error) {
	codec := encodingOf(data)
	raw, _ := codec.NewDecoder().String(string(data))
	if again, _ := codec.NewEncoder().String(raw); again != string(data) {
		return nil, errEncoding
	}
	lines := lineWithEnding.FindAllString(raw, -1)
	usualEnding := cmp.Or(lineEnding.FindString(raw), "\n")
	for _, run := range slices.Backward(replacements("", source.Text(data), edited)) {
		// U+FFFD stands for bytes that were not valid, and those cannot be written back.
		if strings.ContainsRune(run.Text, utf8.RuneError) {
			return nil, errEncoding
		}
		old := lines[min(run.Line, len(lines))-1]
		ending := cmp.Or(lineEnding.FindString(old), usualEnding)
		written := strings.ReplaceAll(run.Text, "\n", ending)
		replacesOld := run.EndLine > run.Line
		if replacesOld && strings.HasPrefix(old, source.ByteOrderMark) {
			written = source.ByteOrderMark + written
		}
		lines = slices.Replace(lines, run.Line-1, run.EndLine-1, written)
	}
	saved, err := codec.NewEncoder().Bytes([]byte(strings.Join(lines, "")))
	if err != nil || source.Text(saved) != edited {
		return nil, errEncoding
	}
	return saved, nil
}

// encodingOf gives the encoding in which a file is written back. UTF-8 is left as bytes, so that invalid ones stay.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}
