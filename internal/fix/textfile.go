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
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

var errEncoding = errors.New("the file's encoding would not survive the change")

var (
	lineEnding     = regexp.MustCompile(`\r\r\n|\r\n|\r|\n`)
	lineWithEnding = regexp.MustCompile(`[^\r\n]*(?:` + lineEnding.String() + `|$)`)
)

// replacements lists the runs of lines in which after differs from before.
func replacements(path, before, after string) (found []finding.Replacement) {
	line := 1
	counted := 0
	for _, edit := range udiff.Lines(before, after) {
		line += strings.Count(before[counted:edit.Start], "\n")
		counted = edit.Start
		endLine := line + countLines(before[edit.Start:edit.End])
		found = append(found, finding.Replacement{Path: path, Line: line, EndLine: endLine, Text: edit.New})
	}
	return found
}

// canBeEncoded is false for a changed line with U+FFFD. That stands for bytes that were not valid,
// and those cannot be written back.
func canBeEncoded(changed []finding.Replacement) bool {
	return lists.All(changed, func(r finding.Replacement) bool { return !strings.ContainsRune(r.Text, utf8.RuneError) })
}

// countLines also counts a last line that has no newline.
func countLines(text string) int { return len(slices.Collect(strings.Lines(text))) }

// encodeLike returns the new bytes of a file whose source.Text has been edited. Unchanged lines keep
// their bytes. Changed lines take the file's encoding, and the ending of the line that stood there.
func encodeLike(original []byte, edited string) ([]byte, error) {
	codec := encodingOf(original)
	decoded, _ := codec.NewDecoder().String(string(original))
	reencoded, _ := codec.NewEncoder().String(decoded)
	if reencoded != string(original) {
		return nil, errEncoding
	}
	lines := lineWithEnding.FindAllString(decoded, -1)
	firstEnding := cmp.Or(lineEnding.FindString(decoded), "\n")
	for _, r := range slices.Backward(replacements("", source.Text(original), edited)) {
		lines = replaceLines(lines, r, firstEnding)
	}
	encoded, err := codec.NewEncoder().Bytes([]byte(strings.Join(lines, "")))
	if err != nil || source.Text(encoded) != edited {
		return nil, errEncoding
	}
	return encoded, nil
}

// replaceLines keeps the ending and the byte order mark of the first line that it replaces.
func replaceLines(lines []string, r finding.Replacement, defaultEnding string) []string {
	old := lines[min(r.Line, len(lines))-1]
	ending := cmp.Or(lineEnding.FindString(old), defaultEnding)
	text := strings.ReplaceAll(r.Text, "\n", ending)
	replacesOld := r.EndLine > r.Line
	if replacesOld && strings.HasPrefix(old, source.ByteOrderMark) {
		text = source.ByteOrderMark + text
	}
	return slices.Replace(lines, r.Line-1, r.EndLine-1, text)
}

// encodingOf goes by the byte order mark. UTF-8 is left as bytes, so that invalid ones survive.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}
