package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Difference names the first way in which a simulation differs from the real
// outcome. It is empty if there is none.
func (o Outcome) Difference(simulated outcome.Cluster) string {
	workloads := map[string]outcome.Workload{}
	for _, w := range simulated.Workloads {
		workloads[Key(w.Kind, w.Namespace, w.Name)] = w
	}
	for _, key := range slices.Sorted(maps.Keys(o.Workloads)) {
		w, found := workloads[key]
		if !found {
			return key + " is missing from the simulation"
		}
		if difference := o.Workloads[key].difference(w); difference != "" {
			return key + " " + difference
		}
	}
	return o.disruptionDifference(simulated.Workloads)
}

// disruptionDifference compares which workloads were preempted, stalled or left undrained.
func (o Outcome) disruptionDifference(simulated []outcome.Workload) string {
	preempted := map[string]int{}
	var stalled, undrained []string
	for _, w := range simulated {
		key := Key(w.Kind, w.Namespace, w.Name)
		if w.Preempted > 0 {
			preempted[key] = w.Preempted
		}
		if w.Stalled {
			stalled = append(stalled, key)
		}
		if w.Undrained {
			undrained = append(undrained, key)
		}
	}
	slices.Sort(stalled)
	slices.Sort(undrained)
	// A real scheduler races the controllers and may preempt a victim's replacement
	// as well. So it may take more pods, but only from the same workloads.
	atLeast := func(recorded, simulated int) bool { return recorded >= simulated }
	switch {
	case !maps.EqualFunc(o.Preempted, preempted, atLeast):
		return contrast("preempted", o.Preempted, preempted)
	case o.Stalled != nil && !slices.Equal(o.Stalled, stalled):
		return contrast("stalled", o.Stalled, stalled)
	case o.Undrained != nil && !slices.Equal(o.Undrained, undrained):
		return contrast("undrained", o.Undrained, undrained)
	}
	return ""
}

func (p Pods) difference(w outcome.Workload) string {
	messages := p.filterMessages()
	switch {
	case p.Running != w.Running:
		return contrast("running", p.Running, w.Running)
	case p.Pending != w.Pending:
		return contrast("pending", p.Pending, w.Pending)
	case p.Nodes != nil && !maps.Equal(p.Nodes, w.Nodes):
		return contrast("nodes", p.Nodes, w.Nodes)
	case len(messages) > 0 && !slices.Contains(messages, firstSentence(w.Message)):
		return contrast("message", messages[0], firstSentence(w.Message))
	}
	return ""
}

// filterMessages returns the first sentence of each message like "0/3 nodes are available: ...".
func (p Pods) filterMessages() (sentences []string) {
	for _, message := range p.Messages {
		if strings.HasPrefix(message, "0/") {
			sentences = append(sentences, firstSentence(message))
		}
	}
	return sentences
}

// firstSentence is what the filters said, without the part on preemption.
func firstSentence(message string) string {
	sentence, _, _ := strings.Cut(message+" ", ". ")
	return strings.TrimSpace(sentence)
}

func contrast[T any](field string, recorded, simulated T) string {
	return fmt.Sprintf("%s: real %v; simulated %v", field, recorded, simulated)
}
