package source

import (
	"regexp"
	"strings"
)

// SplitDump is SplitText for what kubectl prints. It passes over the logs of
// `kubectl cluster-info dump`, and parts the outputs that >> has joined.
func SplitDump(path, text string) (documents []Document) {
	for _, document := range SplitText(path, withoutLogs(text)) {
		documents = append(documents, document.outputs()...)
	}
	return documents
}

// HasLogs reports whether a text is that of `kubectl cluster-info dump`.
func HasLogs(text string) bool { return strings.Contains(text, "\n"+logStart) }

const logStart, logEnd = "==== START logs for ", "==== END logs for "

var closingLine = regexp.MustCompile(`\nCluster info dumped to [^\n]*\s*$`)

// withoutLogs keeps the numbers of the other lines. A log that never ends stays, and so
// the dump that was cut short there does not parse.
func withoutLogs(text string) string {
	if !HasLogs(text) {
		return text
	}
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "\n"+logStart)
		title, _, _ := strings.Cut(rest, "\n")
		log, after, ends := strings.Cut(rest, logEnd+title)
		if !ends {
			return kept.String() + closingLine.ReplaceAllString(text, "\n")
		}
		kept.WriteString(before + strings.Repeat("\n", 1+strings.Count(log, "\n")))
		text = after
	}
}

// outputs cuts a document wherever its apiVersion or its kind comes again, since
// kubectl starts no output with ---.
func (d Document) outputs() (documents []Document) {
	if d.syntax != yamlDocument {
		return []Document{d}
	}
	seen := map[string]bool{}
	length := 0
	rest := d
	for line := range strings.Lines(d.Text) {
		if key, _, _ := strings.Cut(
			line[:min(len(line), len("apiVersion:"))],
			":",
		); key == "apiVersion" ||
			key == "kind" {
			if seen[key] && len(seen) > 1 {
				output := rest
				output.Text = rest.Text[:length]
				documents, rest, length = append(documents, output), rest.after(length), 0
				clear(seen)
			}
			seen[key] = true
		}
		length += len(line)
	}
	return append(documents, rest)
}
