package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var priorityTierPolicy = rule{
	id:         "priority-tier-policy",
	summary:    "A class, or its use by a namespace, departs from the tiers in the config.",
	severities: onlyError,
	explanation: `
		'policy.tiers' lists the classes that the team allows, and may fix each one's value, its preemption policy and the
		namespaces that can use it. Kubernetes itself lets any namespace use any class.

		The rule is quiet while the config has no tiers. The system classes are judged only if a tier names them.`,
	example: example{
		config: `
version: 1
policy:
  tiers:
    - {name: production, value: 1000000, namespaces: ["prod-*"]}
    - {name: batch, value: 100, preemptionPolicy: Never}`,
		documents: documents(app{namespace: "sandbox", pod: `
priorityClassName: production #-
priorityClassName: batch #+`})},
	check: func(p *pass) {
		if len(p.options.Policy.Tiers) == 0 {
			return
		}
		for _, c := range p.ownClasses() {
			p.checkClassAgainstTier(c)
		}
		for _, w := range p.Accepted() {
			p.checkUseOfTier(w)
		}
	},
}

func (p *pass) tier(name string) *policy.Tier {
	tiers := p.options.Policy.Tiers
	if i := slices.IndexFunc(tiers, func(t policy.Tier) bool { return t.Name == name }); i >= 0 {
		return &tiers[i]
	}
	return nil
}

func (p *pass) tierNames() string {
	var names []string
	for _, tier := range p.options.Policy.Tiers {
		names = append(names, tier.Name)
	}
	return strings.Join(names, ", ")
}

func (p *pass) checkClassAgainstTier(c *cluster.PriorityClass) {
	tier := p.tier(c.Name)
	if tier == nil {
		p.report(
			draft{
				at:      fieldRef{c.Object, nameField, "not a tier"},
				message: fmt.Sprintf("PriorityClass %s is not one of the policy's tiers", c.Name),
				remedy:  "use one of " + p.tierNames() + ", or add the class to policy.tiers",
			},
		)
		return
	}
	if tier.Value != nil && *tier.Value != c.Value {
		p.report(
			draft{
				at:     inClass(c, "value", ""),
				remedy: fmt.Sprintf("set value: %d; a class must be deleted and made again to change it", *tier.Value),
				message: fmt.Sprintf(
					"PriorityClass %s has the value %d, but the policy gives it %d",
					c.Name,
					c.Value,
					*tier.Value,
				),
			},
		)
	}
	if has := string(cluster.PolicyName(c.Preempts)); tier.PreemptionPolicy != "" && tier.PreemptionPolicy != has {
		p.report(draft{
			at:     inClass(c, "preemptionPolicy", ""),
			remedy: "set preemptionPolicy: " + tier.PreemptionPolicy,
			message: fmt.Sprintf(
				"PriorityClass %s has preemptionPolicy %s, but the policy gives it %s",
				c.Name,
				has,
				tier.PreemptionPolicy,
			),
		})
	}
}

func (p *pass) checkUseOfTier(w *cluster.Workload) {
	c := w.Pod.PriorityClass
	if c == nil {
		return
	}
	switch tier := p.tier(c.Name); {
	case tier == nil && c.Provenance == cluster.InInventory && !c.System && w.Pod.Spec.PriorityClassName != "":
		p.report(
			draft{
				at:      classOf(w),
				message: fmt.Sprintf("%s uses class %s, which is not one of the policy's tiers", w.Ref, c.Name),
				remedy:  "use one of " + p.tierNames(),
			},
		)
	case tier != nil && !allows(tier.Namespaces, w.Ref.Namespace):
		p.report(draft{
			at:     classOf(w),
			remedy: "use a tier that is open to namespace " + w.Ref.Namespace,
			message: fmt.Sprintf(
				"%s uses class %s, which the policy keeps for the namespaces %s",
				w.Ref,
				c.Name,
				strings.Join(tier.Namespaces, ", "),
			),
		})
	}
}

// allows reports whether a namespace matches one of the globs, if there are any.
func allows(globs []string, namespace string) bool {
	return len(globs) == 0 ||
		slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, namespace) })
}
