package inventory

import (
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
)

// `kubectl cluster-info dump` prints Lists, with the log of each container between these markers.
const (
	logStart = "\n==== START logs for "
	logEnd   = "==== END logs for "
)

var closingLine = regexp.MustCompile(`\nCluster info dumped to [^\n]*\s*$`)

func isClusterInfoDump(in input) bool { return strings.Contains(in.text, logStart) }

func (r *reader) readClusterInfoDump(in input) {
	const lacks = "kubectl cluster-info dump leaves out budgets, priority classes and volumes, " +
		"and without --all-namespaces the pods of most namespaces; " + kube.DumpCommand + " has them"
	r.skip(in.name, lacks)
	r.readDocuments(in.name, withoutLogs(in.text))
}

// withoutLogs blanks the lines of the logs, so that the other lines keep their numbers. A log
// without its end marker stays, so a dump that was cut short there does not parse.
func withoutLogs(text string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, logStart)
		title, _, _ := strings.Cut(rest, "\n")
		log, after, hasEnd := strings.Cut(rest, logEnd+title)
		if !hasEnd {
			return kept.String() + closingLine.ReplaceAllString(text, "\n")
		}
		kept.WriteString(before)
		kept.WriteString(strings.Repeat("\n", 1+strings.Count(log, "\n")))
		text = after
	}
}
