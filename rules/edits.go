package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/text"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/source"
)

// propose offers one fix. Its trade-off is empty if the edits keep the author's evident intent.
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

func move(object *manifest.Object, from, to source.Field) finding.Edit {
	return finding.Edit{Object: object.Ref, Operation: finding.Move, Field: from, To: to}
}

var (
	plainWord   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9._/-]*$`)
	yamlKeyword = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// yamlString quotes a value unless YAML reads it as a string anyway.
func yamlString(value string) string {
	if plainWord.MatchString(value) && !yamlKeyword.MatchString(value) {
		return value
	}
	return strconv.Quote(value)
}

// ownLabels are the labels that select a workload's pods.
func ownLabels(w *cluster.Workload) labels.Set {
	if w.Selector != nil && len(w.Selector.MatchLabels) > 0 {
		return w.Selector.MatchLabels
	}
	return w.Template.Labels
}

func selectorYAML(matchLabels labels.Set) string {
	var yaml strings.Builder
	yaml.WriteString("matchLabels:\n")
	for _, key := range slices.Sorted(maps.Keys(matchLabels)) {
		fmt.Fprintf(&yaml, "  %s: %s\n", yamlString(key), yamlString(matchLabels[key]))
	}
	return yaml.String()
}

func spreadsOver(w *cluster.Workload, key string) bool { return spreadOver(w, key) != nil }

// spreadOver returns the workload's own constraint on a key, the hard one if it has both kinds, or nil.
func spreadOver(w *cluster.Workload, key string) (found *podspec.Spread) {
	for _, spread := range w.Pod.Spreads {
		if spread.Key() == key && !spread.OfProfile && (found == nil || spread.Hard()) {
			found = spread
		}
	}
	return found
}

// tighterSpread says how a constraint could keep the pods further apart. It is empty for one that is as strict as any.
func tighterSpread(spread *podspec.Spread) string {
	var settings []string
	if !spread.Hard() {
		settings = append(settings, "whenUnsatisfiable: DoNotSchedule")
	}
	if spread.MaxSkew() > 1 {
		settings = append(settings, "maxSkew: 1")
	}
	if len(settings) == 0 {
		return ""
	}
	return fmt.Sprintf("set %s on its spread constraint on %s", text.List(settings), spread.Key())
}

// addSpread adds a topology spread constraint that selects the pods with some labels.
func addSpread(
	w *cluster.Workload, key string, action corev1.UnsatisfiableConstraintAction, pods labels.Set,
) finding.Edit {
	constraint := fmt.Sprintf("maxSkew: 1\ntopologyKey: %s\nwhenUnsatisfiable: %s\nlabelSelector:\n%s",
		yamlString(key), action, indented(selectorYAML(pods), 2))
	return appendTo(w.Object, w.InPod("topologySpreadConstraints"), constraint)
}

// proposeAnnotation offers to annotate a workload's pods, unless an operator makes their template.
func proposeAnnotation(w *cluster.Workload, key, value, tradeoff string) []finding.Proposal {
	if w.Partial {
		return nil
	}
	title := fmt.Sprintf("annotate the pods with %s: %s", key, yamlString(value))
	return propose(title, tradeoff, set(w.Object, podAnnotationField(w, key), yamlString(value)))
}

const noSurgeRemedy = "set maxSurge: 0 and maxUnavailable: 1"

// proposeNoSurge offers a rollout that removes an old pod before it starts a new one.
func proposeNoSurge(w *cluster.Workload) []finding.Proposal {
	if len(w.Fields.Rolling) == 0 {
		return nil
	}
	tradeoff := ""
	switch {
	case w.Replicas == 1 && w.Controller != cluster.DaemonSet:
		tradeoff = "the only pod is down during each rollout"
	case strings.TrimSuffix(w.Strategy.MaxUnavailable.String(), "%") == "0":
		tradeoff = "one pod at a time is down during a rollout"
	}
	return propose(noSurgeRemedy, tradeoff,
		set(w.Object, w.Fields.Rolling.Key("maxSurge"), "0"),
		set(w.Object, w.Fields.Rolling.Key("maxUnavailable"), "1"))
}

// noSurgeAdvice says what proposeNoSurge does, and what that costs a workload with one pod.
func noSurgeAdvice(w *cluster.Workload) string {
	if w.Replicas == 1 && w.Controller != cluster.DaemonSet {
		return noSurgeRemedy + ", if its only pod may be down during each rollout"
	}
	return noSurgeRemedy
}
