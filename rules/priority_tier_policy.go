package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/source"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

var priorityTierPolicy = rule{
	id:         "priority-tier-policy",
	summary:    "A PriorityClass, or its use in a namespace, violates the tiers in the config.",
	severities: onlyError,
	explanation: `
		'policy.tiers' lists the PriorityClasses that the team allows, and can set each one's value, its preemption
		policy and the namespaces that may use it. Kubernetes itself lets any namespace use any class.

		Nothing is reported if the config has no tiers. The system classes are checked only if a tier names them.`,
	example: example{
		config: `
version: 1
policy:
  tiers:
    - {name: production, value: 1000000, namespaces: ["prod-*"]}
    - {name: batch, value: 100, preemptionPolicy: Never}`,
		documents: documents{app{namespace: "sandbox", pod: `
priorityClassName: production #-
priorityClassName: batch #+`}}},
	check: checkTierPolicy,
}

func checkTierPolicy(p *pass) {
	if len(p.options.Policy.Tiers) == 0 {
		return
	}
	for _, c := range slices.Concat(p.ownClasses(), p.ownClassesOfUnknownValue()) {
		checkClassAgainstTier(p, c)
	}
	for _, w := range p.Accepted() {
		checkUseOfTier(p, w)
	}
}

func checkClassAgainstTier(p *pass, c *priorities.PriorityClass) {
	tier := p.tier(c.Name)
	if tier == nil {
		p.report(draft{
			at:      inObject(c.Object, nameField, "not a tier"),
			message: fmt.Sprintf("PriorityClass %s is not one of the policy's tiers", c.Name),
			remedy:  "use one of " + tierNames(p) + ", or add the class to policy.tiers",
		})
		return
	}
	if tier.Value != nil && c.Object.Undecided(source.Field{"value"}) {
		p.holdBack(c.Object, unknownClassValue)
	} else if tier.Value != nil && *tier.Value != c.Value {
		message := fmt.Sprintf("PriorityClass %s has the value %d, but the policy requires %d",
			c.Name, c.Value, *tier.Value)
		p.report(draft{
			at:      inClass(c, "value", ""),
			message: message,
			remedy:  fmt.Sprintf("set value: %d", *tier.Value) + recreateClass,
		})
	}
	actual := string(priorities.PolicyName(c.Preempts))
	if tier.PreemptionPolicy != "" && c.Object.Undecided(source.Field{"preemptionPolicy"}) {
		p.holdBack(c.Object, "its preemptionPolicy holds a placeholder")
	} else if tier.PreemptionPolicy != "" && tier.PreemptionPolicy != actual {
		message := fmt.Sprintf("PriorityClass %s has preemptionPolicy %s, but the policy requires %s",
			c.Name, actual, tier.PreemptionPolicy)
		p.report(draft{
			at:      inClass(c, "preemptionPolicy", ""),
			message: message,
			remedy:  "set preemptionPolicy: " + tier.PreemptionPolicy + recreateClass,
		})
	}
}

func checkUseOfTier(p *pass, w *cluster.Workload) {
	c := w.Pod.PriorityClass
	if c == nil {
		return
	}
	tier := p.tier(c.Name)
	// Any other class that is not a tier is reported where it is defined.
	if tier == nil && c.Provenance == provenance.InInventory && namesUserClass(w.Pod) {
		p.report(draft{
			at:      priorityOf(w),
			message: fmt.Sprintf("%s uses PriorityClass %s, which is not one of the policy's tiers", w.Ref, c.Name),
			remedy:  "use one of " + tierNames(p),
		})
	}
	if tier != nil && !allowsNamespace(tier.Namespaces, w.Ref.Namespace) {
		message := fmt.Sprintf("%s uses PriorityClass %s, which the policy reserves for %s",
			w.Ref, c.Name, namespacesText(tier.Namespaces))
		p.report(draft{
			at:      priorityOf(w),
			message: message,
			remedy:  "use a tier that is allowed in namespace " + w.Ref.Namespace,
		})
	}
}

func tierNames(p *pass) string {
	var names []string
	for _, tier := range p.options.Policy.Tiers {
		names = append(names, tier.Name)
	}
	return strings.Join(names, ", ")
}
