package page

import "strings"

// run is a piece of a paragraph, which may be `code`.
type run struct {
	Text string
	Code bool
}

// paragraphs reads the little Markdown that rules' explanations use. Each item
// of a list becomes a paragraph.
func paragraphs(markdown string) [][]run {
	var all [][]run
	markdown = strings.ReplaceAll(strings.TrimSpace(markdown), "\n- ", "\n\n• ")
	for paragraph := range strings.SplitSeq(markdown, "\n\n") {
		var runs []run
		for i, text := range strings.Split(strings.Join(strings.Fields(paragraph), " "), "`") {
			runs = append(runs, run{text, i%2 == 1})
		}
		all = append(all, runs)
	}
	return all
}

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
