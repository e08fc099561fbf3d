package rules

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// protectiveWords find a claim to be safe from preemption, but not the true
// statement that a class does not cause others to be preempted.
const protectiveWords = `(?i)\bprotected\b|\bprotects?\b.*\bfrom\b|\b(non|un|not)-?(preemptib|preemptab|interruptib|evictab)le|` +
	`(never|not|n't)[ -](be[ -]|get[ -])?(preempted|evicted|interrupted|killed)|\bno-(evict|interrupt)`

var protective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(protectiveWords) })

var preemptionNeverIsNotProtection = rule{
	id:         "preemption-never-is-not-protection",
	summary:    "Work that must not be interrupted relies on preemptionPolicy: Never.",
	severities: onlyWarning,
	explanation: `
		'preemptionPolicy: Never' protects nothing. It only keeps a pod from preempting others; any pod of higher priority
		can still evict it, and so can a drain. Victims do not move elsewhere either: only a controller makes a replacement,
		so a bare pod, or a Job with 'backoffLimit: 0', is simply lost.

		The rule speaks when a higher class preempts, and the work cannot be retried, is annotated as not to be disrupted, or
		its class is described as protected. The only shelter from preemption is a priority as high as any that preempts.`,
	example: example{
		documents: documents(
			class("production", "value: 100000"),
			class("training", "value: 100\npreemptionPolicy: Never"),
			app{
				kind: "Job",
				name: "train",
				spec: "backoffLimit: 0 #-\nbackoffLimit: 6 #+",
				pod:  "priorityClassName: training",
			},
		),
	},
	check: func(p *pass) {
		described := map[*cluster.PriorityClass]bool{}
		for _, c := range p.ownClasses() {
			if higher := p.preemptorOf(
				c.Value,
			); !c.Preempts && higher != nil &&
				protective().MatchString(c.Name+"\n"+c.Description) {
				described[c] = true
				p.neverMisleads(inClass(c, "preemptionPolicy", "only stops its pods from preempting others"),
					fmt.Sprintf("PriorityClass %s is described as protected", c.Name), higher)
			}
		}
		for _, w := range p.Accepted() {
			c := w.Pod.PriorityClass
			if c == nil || c.Preempts || w.Pod.PriorityUnknown || described[c] {
				continue
			}
			if higher, fragile := p.preemptorOf(c.Value), fragility(w); higher != nil && fragile != "" {
				p.neverMisleads(classOf(w), fmt.Sprintf("%s %s", w.Ref, fragile), higher,
					inClass(c, "preemptionPolicy", "only stops its pods from preempting others"))
			}
		}
	},
}

// fragility says why a workload must not lose a pod, or is empty.
func fragility(w *cluster.Workload) string {
	annotations := w.Template.Annotations
	switch {
	case w.Controller == cluster.BarePod:
		return "has no controller to replace it"
	case w.Controller == cluster.Job && w.Disruptions == 0:
		return "fails for good when it loses a pod"
	case annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] == "false",
		annotations["karpenter.sh/do-not-disrupt"] == "true":
		return "is annotated as not to be disrupted"
	}
	return ""
}

func (p *pass) neverMisleads(at fieldRef, subject string, higher *cluster.PriorityClass, related ...fieldRef) {
	p.report(draft{
		at:      at,
		related: append(related, inClass(higher, "value", "can preempt it")),
		message: fmt.Sprintf(
			"%s, but preemptionPolicy: Never does not protect it: pods of class %s (%d) can preempt it",
			subject,
			higher.Name,
			higher.Value,
		),
		remedy: fmt.Sprintf(
			"raise its priority to %d, give it nodes of its own, or let the work be retried",
			higher.Value,
		),
	})
}
