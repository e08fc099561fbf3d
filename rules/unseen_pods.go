package rules

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/text"
)

// resemblance is how plainly a budget that selects nothing is meant for a workload.
type resemblance int

const (
	unrelated resemblance = iota
	// sameApplication is a workload whose pods have the application's name that the budget selects.
	sameApplication
	// sameName is a workload that the budget is named after.
	sameName
	// slip is a workload that the selector misses by a spelling, or whose own labels it has in place of its pods'.
	slip
)

// applicationKeys are the labels that commonly hold the name of an application.
var applicationKeys = []string{"app", "app.kubernetes.io/name", "k8s-app", "name"}

// likelyTarget returns the candidate that a budget most resembles, or nil.
func likelyTarget(b *cluster.Budget, candidates []*cluster.Workload) (target *cluster.Workload, most resemblance) {
	for _, w := range candidates {
		if found := resemblanceOf(b, w); found > most {
			target = w
			most = found
		}
	}
	return target, most
}

func resemblanceOf(b *cluster.Budget, w *cluster.Workload) resemblance {
	selector := selectors.Compile(b.Spec.Selector)
	wanted := selectors.WantedLabels(selector)
	namesApplication := func(key string) bool { return wanted.Has(key) && wanted[key] == w.Pod.Labels[key] }
	isBudgetWord := func(word string) bool { return word == "pdb" || word == "budget" }
	name := strings.Join(slices.DeleteFunc(strings.Split(b.Ref.Name, "-"), isBudgetWord), "-")
	switch {
	case len(wanted) > 0 && (isMisspelt(wanted, w.Pod.Labels) || selector.Matches(labels.Set(w.Value.GetLabels()))):
		return slip
	case w.Ref.Name == b.Ref.Name || w.Ref.Name == name:
		return sameName
	case slices.ContainsFunc(applicationKeys, namesApplication):
		return sameApplication
	}
	return unrelated
}

// isMisspelt reports whether each wanted label is there, but for the spelling of its key or of its value.
func isMisspelt(wanted, actual labels.Set) bool {
	for key, value := range wanted {
		similarKey, hasKey := text.Closest(key, slices.Collect(maps.Keys(actual)))
		isThere := hasKey && actual[similarKey] == value
		if !isThere && !isTypo(value, actual[key]) {
			return false
		}
	}
	return true
}

// isTypo is false for names that tell siblings apart, such as db-1 and db-2, or pool-a and pool-b.
func isTypo(written, meant string) bool {
	_, isSimilar := text.Closest(written, []string{meant})
	return isSimilar && !siblingSuffix.MatchString(written) && meant != ""
}

var siblingSuffix = regexp.MustCompile(`(\d|[-_.].)$`)

// unseenPods says what may make pods that a budget selects and the model lacks. It is empty if nothing can, or if the
// budget is plainly meant for a known workload and nothing ties it to such a source.
func unseenPods(
	p *pass,
	b *cluster.Budget,
	neighbours []*cluster.Workload,
	target *cluster.Workload,
	meant resemblance,
) string {
	selector := selectors.Compile(b.Spec.Selector)
	resources := p.UnknownResources(b.Ref.Namespace)
	for _, w := range neighbours {
		switch {
		case addsMissingLabels(w, selectors.WantedLabels(selector)):
			return "the " + w.Ref.Kind + " in its namespace adds those labels to some pods"
		case !w.MayMatch(selector):
		case w.Partial && resemblanceOf(b, w) == unrelated:
			resources = append(resources, w.Object)
		default:
			return "the pods of the " + w.Ref.Kind + " in its namespace may get more labels"
		}
	}
	for _, resource := range resources {
		if mayServe(resource, selector, target, meant) {
			return "the " + resource.Ref.Kind + " in its namespace may make some"
		}
	}
	if p.Incomplete && meant < sameName {
		return "a source that could not be read may make some"
	}
	return ""
}

// addsMissingLabels reports whether a custom resource states the wanted labels that its pod template lacks, as the
// stableMetadata of an Argo Rollout does.
func addsMissingLabels(w *cluster.Workload, wanted labels.Set) bool {
	maps.DeleteFunc(wanted, func(key, value string) bool { return w.Pod.Labels[key] == value })
	return w.Set != nil && cluster.HandsOutLabels(w.Object, wanted)
}

// mayServe reports whether a custom resource may be what makes the pods that a budget is for.
func mayServe(resource *manifest.Object, selector labels.Selector, target *cluster.Workload, meant resemblance) bool {
	switch meant {
	case slip:
		return cluster.HandsOutLabels(resource, selectors.WantedLabels(selector))
	case unrelated:
		target = nil
	}
	return cluster.MayMakePods(resource, selector, target)
}
