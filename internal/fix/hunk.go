package fix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/source"
)

// The marks that start the lines of a unified diff.
const (
	unchanged = ' '
	removed   = '-'
	added     = '+'
)

// hunk is a run of changed lines, with the unchanged lines around them.
type hunk []diffLine

type diffLine struct {
	mark byte
	text string
	// before and after are its line numbers in the two texts. In a text that lacks
	// the line, the number is that of the next line.
	before, after int
	// secret is set if the line may hold a secret.
	secret bool
}

// hasSecret reports whether the hunk must not be shown. Only a changed line can make
// it so, since the context stops short of a secret.
func (h hunk) hasSecret() bool {
	return slices.ContainsFunc(h, func(line diffLine) bool { return line.secret })
}

// hunksOf compares two texts, with up to context unchanged lines on each side of a change.
func hunksOf(texts excerpt, context int) (hunks []hunk) {
	lines := diffLines(texts.before, texts.after)
	shown := shownLines(lines, context)
	for i, line := range lines {
		if !shown[i] {
			continue
		}
		if i == 0 || !shown[i-1] {
			hunks = append(hunks, nil)
		}
		line.before += texts.linesAbove
		line.after += texts.linesAbove
		last := len(hunks) - 1
		hunks[last] = append(hunks[last], line)
	}
	return hunks
}

// shownLines marks the changed lines and their context. The context ends early at a secret.
func shownLines(lines []diffLine, context int) []bool {
	shown := make([]bool, len(lines))
	canShow := func(i int) bool { return 0 <= i && i < len(lines) && !lines[i].secret }
	for i, line := range lines {
		if line.mark == unchanged {
			continue
		}
		shown[i] = true
		for above := i - 1; above >= i-context && canShow(above); above-- {
			shown[above] = true
		}
		for below := i + 1; below <= i+context && canShow(below); below++ {
			shown[below] = true
		}
	}
	return shown
}

// diffLines lists all the lines of two texts. A line that both have is listed once.
func diffLines(before, after string) (lines []diffLine) {
	secretBefore := source.SecretLines(source.Text([]byte(before)))
	secretAfter := source.SecretLines(source.Text([]byte(after)))
	nextBefore := 1
	nextAfter := 1
	add := func(mark byte, text string) {
		for content := range strings.Lines(text) {
			line := diffLine{mark: mark, text: content, before: nextBefore, after: nextAfter}
			if mark != added {
				line.secret = secretBefore[line.before]
				nextBefore++
			}
			if mark != removed {
				line.secret = line.secret || secretAfter[line.after]
				nextAfter++
			}
			lines = append(lines, line)
		}
	}
	offset := 0
	for _, edit := range udiff.Lines(before, after) {
		add(unchanged, before[offset:edit.Start])
		add(removed, before[edit.Start:edit.End])
		add(added, edit.New)
		offset = edit.End
	}
	add(unchanged, before[offset:])
	return lines
}

func unifiedDiff(fromName, toName string, hunks []hunk) string {
	if len(hunks) == 0 {
		return ""
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n", fromName, toName)
	for _, h := range hunks {
		diff.WriteString(h.header())
		for _, line := range h {
			diff.WriteByte(line.mark)
			diff.WriteString(line.text)
			if !strings.HasSuffix(line.text, "\n") {
				diff.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return diff.String()
}

func (h hunk) header() string {
	var countBefore, countAfter int
	for _, line := range h {
		if line.mark != added {
			countBefore++
		}
		if line.mark != removed {
			countAfter++
		}
	}
	return fmt.Sprintf("@@ -%s +%s @@\n", lineRange(h[0].before, countBefore), lineRange(h[0].after, countAfter))
}

// lineRange writes one side of a hunk's header. An empty range is named by the line above it.
func lineRange(first, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}
