package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

// stranding is a workload with pods left Pending by apply or hpa-max. Its cause
// picks the one placement rule that speaks.
type stranding struct {
	*survey.Harm
	w     *cluster.Workload
	cause survey.Cause
	// bound is set when it allows fewer pods than are wanted.
	bound *proof.Bound
	// together is set when the proof needs other workloads as well.
	together *proof.Oversubscription
	// short is how many pods are proved not to run; it is 0 without a proof.
	short int
}

func (p *pass) sortStrandings() {
	placing := func(kind scenario.Kind) bool { return kind == scenario.Applied || kind == scenario.HPAMax }
	for _, harm := range p.harms(survey.Pending, placing) {
		s := &stranding{Harm: harm, w: harm.Run.Workload, cause: harm.Diagnosis.Cause}
		if s.w.Controller == cluster.DaemonSet {
			p.proveDaemon(s)
		} else {
			p.prove(s)
		}
		// Pods that are Pending only because they were preempted are that rule's.
		if s.bound != nil || len(harm.Losses) == 0 {
			p.strandings = append(p.strandings, s)
		}
	}
}

// proveDaemon needs no search: a DaemonSet's pod has one node to go to.
func (p *pass) proveDaemon(s *stranding) {
	d := s.Diagnosis
	if s.cause == survey.TooLarge || s.cause == survey.KeyMissing && !p.HasLabel(d.Key) {
		s.short = s.Pending
	}
}

func (p *pass) prove(s *stranding) {
	if s.w.Uncounted {
		return
	}
	if name := s.w.Pod.Spec.NodeName; name != "" {
		if p.survey.Sim.Scheduler.Node(name) == nil {
			s.short = s.Desired
		}
		return
	}
	bound := p.survey.Prover.Tightest(s.Run, false)
	if bound.Most < s.Desired {
		s.bound, s.short = &bound, s.Desired-bound.Most
		s.cause = provedCause(&bound, s.Diagnosis)
		return
	}
	if s.cause == survey.NoRoom && s.Event.Kind == scenario.Applied {
		if together := p.survey.Prover.Together(s.Run); together != nil && together.Loser == s.Run {
			s.together = together
		}
	}
}

// provedCause lets a proof overrule the diagnosis: the pods would stay Pending
// for its reason even if whatever else was in the way had gone.
func provedCause(bound *proof.Bound, d *survey.Diagnosis) survey.Cause {
	switch {
	case bound.Kind == proof.AntiAffinity:
		return survey.OwnAntiAffinity
	case bound.Kind == proof.HostPort:
		return survey.PortTaken
	case bound.Kind == proof.Claim:
		return survey.ClaimInUse
	case bound.Kind == proof.Resources && d.Cause != survey.TooLarge:
		return survey.NoRoom
	case bound.Kind == proof.Spread && d.Spread == nil:
		return survey.Skewed
	}
	return d.Cause
}

// stranded lists the strandings with one of the causes that no rule has claimed.
func (p *pass) stranded(causes ...survey.Cause) []*stranding {
	return slices.DeleteFunc(slices.Clone(p.strandings), func(s *stranding) bool {
		return !slices.Contains(causes, s.cause) || p.claimed(s.w.Object, placement)
	})
}

// proved reports whether pods stay Pending for sure. An autoscaler may never
// reach its maximum, and a Job gets through its pods as long as one fits.
func (s *stranding) proved() bool {
	if s.w.Controller == cluster.Job && s.short < s.Desired {
		return false
	}
	return (s.short > 0 || s.together != nil) && s.Event.Kind == scenario.Applied
}

// consequence says how many pods stay Pending.
func (s *stranding) consequence() string {
	verb, count, prefix := text.Plural(s.Pending, "stays", "stay"), s.Pending, ""
	if s.proved() {
		verb = "will stay"
	}
	if s.short > 0 && s.short < s.Pending && s.proved() {
		count, prefix = s.short, "at least "
	}
	words := fmt.Sprintf("%s%s %s Pending", prefix, share(count, s.Desired, s.w), verb)
	if unborn := s.Desired - s.Running - s.Pending; unborn > 0 && s.w.Ordered {
		words += fmt.Sprintf(", holding back the %s after it", text.Plural(unborn, "one", strconv.Itoa(unborn)))
	}
	if s.Event.Kind == scenario.HPAMax {
		if s.w.Autoscaler == nil {
			return words + " when the autoscalers reach their maxima"
		}
		return words + " at its autoscaler's maximum"
	}
	return words
}

// strand reports a stranding. The draft's message is the clause with the cause.
func (p *pass) strand(s *stranding, d draft) {
	d.severity, d.scenario, d.scheduler = certainty(s.proved()), s.Event.String(), s.Diagnosis.Message
	d.message = s.consequence() + ": " + d.message
	if scaler := s.w.Autoscaler; scaler != nil && s.Event.Kind == scenario.HPAMax {
		d.related = append(d.related, spot{scaler.Object, scaler.MaxField, "up to " + text.Count(scaler.Max, "replica")})
	} else if scaler != nil && scaler.Min > s.w.Declared {
		d.related = append(d.related, spot{scaler.Object, scaler.MinField, "at least " + text.Count(scaler.Min, "replica")})
	}
	p.report(d)
}

// strandAsDiagnosed reports a stranding in the words of its diagnosis.
func (p *pass) strandAsDiagnosed(s *stranding) {
	why := p.explain(s.Diagnosis)
	p.strand(s, draft{at: why.at, message: why.because, remedy: why.remedy, related: why.related, proposals: why.proposals})
}

// strandedAtApply returns the stranding of a workload at apply, or nil.
func (p *pass) strandedAtApply(w *cluster.Workload) *stranding {
	for _, s := range p.strandings {
		if s.w == w && s.Event.Kind == scenario.Applied {
			return s
		}
	}
	return nil
}

// schedulerSays is the scheduler's message for a workload at apply, or "".
func (p *pass) schedulerSays(w *cluster.Workload) string {
	if s := p.strandedAtApply(w); s != nil {
		return s.Diagnosis.Message
	}
	return ""
}

// fewerReplicas is the remedy of running no more pods than fit.
func (s *stranding) fewerReplicas(most int) string {
	if s.Event.Kind == scenario.HPAMax {
		return fmt.Sprintf("lower the autoscaler's maximum to %d", most)
	}
	return "run at most " + text.Count(most, "replica")
}
