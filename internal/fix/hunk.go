package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/source"
)

// hunk is a run of a unified diff.
type hunk []diffLine

type diffLine struct {
	// mark is ' ', '-' or '+'.
	mark byte
	text string
	// before and after are its numbers on each side, or those of the next line there.
	before, after int
	secret        bool
}

func (l diffLine) changed() bool { return l.mark != ' ' }

// changesSecret reports whether the hunk cannot be shown at all.
func (h hunk) changesSecret() bool {
	return slices.ContainsFunc(h, func(line diffLine) bool { return line.secret })
}

// hunksOf compares two texts. The context of a change ends early at a line that may be secret.
func hunksOf(before, after string, context int) (hunks []hunk) {
	lines := diffLines(before, after)
	shown := make([]bool, len(lines))
	for at, line := range lines {
		if !line.changed() {
			continue
		}
		shown[at] = true
		for _, step := range []int{-1, 1} {
			for near, left := at+step, context; left > 0 && near >= 0 && near < len(lines) && !lines[near].secret; near, left = near+step, left-1 {
				shown[near] = true
			}
		}
	}
	for at, line := range lines {
		if shown[at] && (at == 0 || !shown[at-1]) {
			hunks = append(hunks, nil)
		}
		if shown[at] {
			hunks[len(hunks)-1] = append(hunks[len(hunks)-1], line)
		}
	}
	return hunks
}

// diffLines lists every line of two texts, those that they share once.
func diffLines(before, after string) (lines []diffLine) {
	secretBefore := source.SecretLines(source.Text([]byte(before)))
	secretAfter := source.SecretLines(source.Text([]byte(after)))
	next := diffLine{before: 1, after: 1}
	add := func(mark byte, text string) {
		for content := range strings.Lines(text) {
			line := next
			line.mark, line.text = mark, content
			if mark != '+' {
				line.secret = secretBefore[line.before]
				next.before = line.before + 1
			}
			if mark != '-' {
				line.secret = line.secret || secretAfter[line.after]
				next.after = line.after + 1
			}
			lines = append(lines, line)
		}
	}
	done := 0
	for _, edit := range udiff.Lines(before, after) {
		add(' ', before[done:edit.Start])
		add('-', before[edit.Start:edit.End])
		add('+', edit.New)
		done = edit.End
	}
	add(' ', before[done:])
	return lines
}

func unified(from, to string, hunks []hunk) string {
	if len(hunks) == 0 {
		return ""
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n", from, to)
	for _, h := range hunks {
		fmt.Fprintf(&diff, "@@ -%s +%s @@\n", h.span(h[0].before, '+'), h.span(h[0].after, '-'))
		for _, line := range h {
			diff.WriteString(string(line.mark) + line.text)
			if !strings.HasSuffix(line.text, "\n") {
				diff.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return diff.String()
}

// span gives the lines of one side, which are all but those with the other side's mark.
func (h hunk) span(first int, other byte) string {
	count := 0
	for _, line := range h {
		if line.mark != other {
			count++
		}
	}
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}
