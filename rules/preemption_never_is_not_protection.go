package rules

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
)

var preemptionNeverIsNotProtection = rule{
	id:         "preemption-never-is-not-protection",
	summary:    "Work that must not be interrupted relies on preemptionPolicy: Never.",
	severities: onlyWarning,
	explanation: `
		'preemptionPolicy: Never' protects nothing. It only stops a pod from preempting others; any higher-priority
		pod can still preempt it, and a drain can still evict it. Preempted pods are not moved either: only a
		controller creates a replacement, so a bare pod, or a Job with 'backoffLimit: 0', is simply lost.

		This is reported if a higher PriorityClass can preempt, and the work cannot be retried, has an annotation
		against eviction, or uses a class that is described as protected. The only protection from preemption is a
		priority at least as high as that of any pod that preempts.`,
	example: example{
		documents: documents{
			priorityClass("production", "value: 100000"),
			priorityClass("training", "value: 100\npreemptionPolicy: Never"),
			app{
				kind: "Job",
				name: "train",
				spec: "backoffLimit: 0 #-\nbackoffLimit: 6 #+",
				pod:  "priorityClassName: training",
			},
		},
	},
	check: checkNeverAsProtection,
}

// claimsProtection matches a claim to be safe from preemption, but not the true statement that a class does not
// cause others to be preempted.
var claimsProtection = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bprotected\b` +
		`|\bprotects?\b.*\bfrom\b` +
		`|\b(non|un|not)-?(preemptib|preemptab|interruptib|evictab)le` +
		`|(never|not|n't)[ -](be[ -]|get[ -])?(preempted|evicted|interrupted|killed)` +
		`|\bno-(evict|interrupt)`)
})

func checkNeverAsProtection(p *pass) {
	for _, c := range p.ownClassesOfUnknownValue() {
		if !c.Preempts && claimsProtection().MatchString(c.Name+"\n"+c.Description) {
			p.holdBack(c.Object, unknownClassValue)
		}
	}

	alreadyReported := map[*priorities.PriorityClass]bool{}
	for _, c := range p.ownClasses() {
		higher := p.highestPreemptor(c.Value)
		if c.Preempts || higher == nil || !claimsProtection().MatchString(c.Name+"\n"+c.Description) {
			continue
		}
		alreadyReported[c] = true
		p.report(notProtectedDraft(neverPolicyOf(c), "PriorityClass "+c.Name+" is described as protected", higher))
	}
	for _, w := range p.Accepted() {
		c := w.Pod.PriorityClass
		if c == nil || c.Preempts || alreadyReported[c] {
			continue
		}
		higher := p.highestPreemptor(c.Value)
		why := whyFragile(w)
		if why != "" && w.Pod.PriorityUnknown {
			p.holdBack(w.Object, unknownClassValue)
			continue
		}
		if higher == nil || why == "" {
			continue
		}
		d := notProtectedDraft(priorityOf(w), w.Ref.String()+" "+why, higher)
		if w.Controller == cluster.Job && w.SurvivedDisruptions == 0 {
			d.remedy += ", or allow retries"
		}
		d.related = slices.Insert(d.related, 0, neverPolicyOf(c))
		p.report(d)
	}
}

func neverPolicyOf(c *priorities.PriorityClass) fieldRef {
	return inClass(c, "preemptionPolicy", "only stops its pods from preempting others")
}

// whyFragile says why a workload must not lose a pod, or is empty.
func whyFragile(w *cluster.Workload) string {
	annotations := w.Template.Annotations
	switch {
	case w.Controller == cluster.BarePod:
		return "has no controller to replace it"
	case w.Controller == cluster.Job && w.SurvivedDisruptions == 0:
		return "fails permanently when it loses a pod"
	case annotations[safeToEvict] == "false" || annotations[doNotDisrupt] == "true":
		return "has an annotation against eviction"
	}
	return ""
}

// notProtectedDraft goes on from a clause that says why protection is expected.
func notProtectedDraft(at fieldRef, expectation string, higher *priorities.PriorityClass) draft {
	message := fmt.Sprintf("%s, but preemptionPolicy: Never does not protect it: "+
		"pods of PriorityClass %s can preempt it",
		expectation, classText(higher))
	remedy := fmt.Sprintf("give it a priority of at least %d, or dedicated nodes", higher.Value)
	return draft{
		at:      at,
		related: []fieldRef{inClass(higher, "value", "can preempt it")},
		message: message,
		remedy:  remedy,
	}
}
