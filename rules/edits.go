package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

// propose is one remedy. The trade-off is empty if it keeps the evident intent.
func propose(title, tradeoff string, edits ...finding.Edit) []finding.Proposal {
	return []finding.Proposal{{Title: title, Tradeoff: tradeoff, Edits: edits}}
}

func set(object *manifest.Object, field source.Field, value string) finding.Edit {
	return finding.Edit{Object: object.Ref, Operation: finding.Set, Field: field, Value: value}
}

func appendTo(object *manifest.Object, field source.Field, value string) finding.Edit {
	return finding.Edit{Object: object.Ref, Operation: finding.Append, Field: field, Value: value}
}

func remove(object *manifest.Object, field source.Field) finding.Edit {
	return finding.Edit{Object: object.Ref, Operation: finding.Remove, Field: field}
}

var (
	plainWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9._/-]*$`)
	yamlWord  = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// scalar writes a string so that YAML reads it back as one.
func scalar(text string) string {
	if plainWord.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// ownLabels are the labels that pick a workload's pods.
func ownLabels(w *cluster.Workload) map[string]string {
	if w.Selector != nil && len(w.Selector.MatchLabels) > 0 {
		return w.Selector.MatchLabels
	}
	return w.Template.Labels
}

// matchLabels writes a label selector as YAML.
func matchLabels(labels map[string]string) string {
	var text strings.Builder
	text.WriteString("matchLabels:\n")
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		fmt.Fprintf(&text, "  %s: %s\n", scalar(key), scalar(labels[key]))
	}
	return text.String()
}

// soften turns a hard spread constraint into a preference.
func soften(w *cluster.Workload, spread *cluster.Spread) []finding.Proposal {
	edits := []finding.Edit{set(w.Object, w.InPod(spread.Field()...).Key("whenUnsatisfiable"), "ScheduleAnyway")}
	if spread.Declared.MinDomains != nil {
		edits = append(edits, remove(w.Object, w.InPod(spread.Field()...).Key("minDomains")))
	}
	return propose("set whenUnsatisfiable: ScheduleAnyway", fmt.Sprintf("the pods may end up unevenly spread over %ss", domainNoun(spread.Key())), edits...)
}
