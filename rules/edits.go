package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
	if spread.OfProfile || w.Fields.Implies(spread.Field()) {
		return nil
	}
	edits := []finding.Edit{set(w.Object, w.InPod(spread.Field()...).Key("whenUnsatisfiable"), "ScheduleAnyway")}
	if spread.Declared.MinDomains != nil {
		edits = append(edits, remove(w.Object, w.InPod(spread.Field()...).Key("minDomains")))
	}
	return propose(
		"set whenUnsatisfiable: ScheduleAnyway",
		fmt.Sprintf("the pods may end up unevenly spread over %ss", domainNoun(spread.Key())),
		edits...)
}

// annotate sets an annotation on a workload's pods, where its template is its own.
func annotate(w *cluster.Workload, key, value, tradeoff string) []finding.Proposal {
	if w.Partial {
		return nil
	}
	return propose(
		fmt.Sprintf("annotate the pods with %s: %s", key, scalar(value)),
		tradeoff,
		set(w.Object, podMetadata(w).Key("annotations", key), scalar(value)),
	)
}

func podMetadata(w *cluster.Workload) source.Field {
	return w.Fields.PodSpec[:len(w.Fields.PodSpec)-1].Key("metadata")
}

// spreadText writes a spread constraint as YAML.
func spreadText(key string, action corev1.UnsatisfiableConstraintAction, own map[string]string) string {
	return fmt.Sprintf(
		"maxSkew: 1\ntopologyKey: %s\nwhenUnsatisfiable: %s\nlabelSelector:\n%s",
		scalar(key),
		action,
		indented(matchLabels(own), 2),
	)
}
