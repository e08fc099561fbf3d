package page

import "strings"

// piece is a part of a paragraph, which may be `code`.
type piece struct {
	Text string
	Code bool
}

// paragraphs reads the little Markdown that rules' explanations use. Each item
// of a list becomes a paragraph.
func paragraphs(markdown string) [][]piece {
	var all [][]piece
	markdown = strings.ReplaceAll(strings.TrimSpace(markdown), "\n- ", "\n\n• ")
	for paragraph := range strings.SplitSeq(markdown, "\n\n") {
		oneLine := strings.Join(strings.Fields(paragraph), " ")
		var pieces []piece
		for i, words := range strings.Split(oneLine, "`") {
			pieces = append(pieces, piece{Text: words, Code: i%2 == 1})
		}
		all = append(all, pieces)
	}
	return all
}

// diffClass is the CSS class for a line of a diff.
func diffClass(line string) string {
	switch {
	case strings.HasPrefix(line, "--- "),
		strings.HasPrefix(line, "+++ "),
		strings.HasPrefix(line, "@@"),
		strings.HasPrefix(line, "diff "):
		return "place"
	case strings.HasPrefix(line, "-"):
		return "deleted"
	case strings.HasPrefix(line, "+"):
		return "inserted"
	}
	return "kept"
}

// excerptClass tells file names and underlines from quoted source.
func excerptClass(line string) string {
	line = strings.TrimSpace(line)
	marks, inGutter := strings.CutPrefix(line, "| ")
	marks = strings.TrimSpace(marks)
	switch {
	case strings.HasPrefix(line, "-->"):
		return "place"
	case inGutter && strings.HasPrefix(marks, "^"):
		return "cause"
	case inGutter && strings.HasPrefix(marks, "--"):
		return "other-side"
	}
	return "kept"
}
