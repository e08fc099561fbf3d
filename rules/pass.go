package rules

import (
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/source"
)

// admission is the scenario of what the API server refuses.
const admission = "admission"

// mostLocated bounds the related places whose lines are looked up.
const mostLocated = 12

// pass is one run of the catalogue over one unit.
type pass struct {
	*cluster.Cluster
	options Options
	// survey is nil without an inventory.
	survey     *survey.Survey
	byWorkload map[*cluster.Workload][]*survey.Harm
	strandings []*stranding
	quotas     *proof.Quotas
	// outages are worded once for two rules, after those on budgets have spoken.
	outages func() []outage

	rule     *rule
	findings []Finding
	claims   map[claim]bool
}

// claim is a fault that a specific rule has reported, so that the general
// rules can keep quiet about it.
type claim struct {
	object *manifest.Object
	topic  topic
}

type topic int

const (
	// placement is a workload's pods staying Pending when it is applied.
	placement topic = iota
	rollout
	// eviction is a budget, or a workload's set of budgets, that allows none.
	eviction
	// displacement is a workload preempting the inventory's pods.
	displacement
	// clustering is a workload's pods not being kept apart.
	clustering
	size
)

func newPass(c *cluster.Cluster, options Options) *pass {
	p := &pass{Cluster: c, options: options, claims: map[claim]bool{}}
	p.quotas = proof.ChargeQuotas(c, func(w *cluster.Workload) int { return w.Replicas })
	return p
}

// adopt takes in what the scenarios showed.
func (p *pass) adopt(v *survey.Survey) {
	p.survey, p.byWorkload = v, map[*cluster.Workload][]*survey.Harm{}
	for _, harm := range v.Harms {
		p.byWorkload[harm.Run.Workload] = append(p.byWorkload[harm.Run.Workload], harm)
	}
	p.quotas = proof.ChargeQuotas(p.Cluster, func(w *cluster.Workload) int {
		run := v.Sim.RunOf(w)
		if over, _ := v.Sim.OverQuota(run); over == nil && w.Simulated() {
			return run.Running() + v.Sim.Pending(run)
		}
		return v.Sim.Desired(run)
	})
	p.sortStrandings()
	p.outages = sync.OnceValue(p.wordOutages)
}

func (p *pass) claim(object *manifest.Object, about topic) { p.claims[claim{object, about}] = true }

func (p *pass) claimed(object *manifest.Object, about topic) bool {
	return p.claims[claim{object, about}]
}

// harms lists one kind of injury in the scenarios that suit.
func (p *pass) harms(injury survey.Injury, suits func(scenario.Kind) bool) []*survey.Harm {
	if p.survey == nil {
		return nil
	}
	var harms []*survey.Harm
	for _, harm := range p.survey.Harms {
		if harm.Injury == injury && suits(harm.Event.Kind) {
			harms = append(harms, harm)
		}
	}
	return harms
}

// harmsOf lists what the scenarios do to one workload.
func (p *pass) harmsOf(w *cluster.Workload) []*survey.Harm { return p.byWorkload[w] }

func always(scenario.Kind) bool { return true }

// spot is a field of an object, and a few words about it.
type spot struct {
	object *manifest.Object
	field  source.Field
	label  string
}

// draft is a finding as a rule states it: with fields, not lines.
type draft struct {
	// severity defaults to the rule's gravest.
	severity        finding.Severity
	at              spot
	message, remedy string
	scenario        string
	targets         []string
	related         []spot
	scheduler       string
	proposals       []finding.Proposal
}

func (p *pass) report(d draft) {
	f := Finding{
		Rule: p.rule.id, Severity: d.severity, Message: d.message, Remedy: d.remedy, Scenario: d.scenario, Unit: p.Unit,
		Object: d.at.object.Ref, Field: d.at.field.String(), Location: source.Location{Path: d.at.object.Origin.File()},
		Label: d.at.label, Scheduler: d.scheduler,
	}
	if f.Severity == "" {
		f.Severity = p.rule.severities[0]
	}
	if len(d.targets) > 1 {
		f.Targets = d.targets
	}
	var related []spot
	for _, other := range d.related {
		if other.object != nil {
			related = append(related, other)
			f.Related = append(f.Related, finding.Related{Message: other.label, Object: other.object.Ref})
		}
	}
	finding.Propose(&f, d.proposals)
	if p.options.Keep != nil && !p.options.Keep(&f) {
		return
	}
	for i, other := range related[:min(len(related), mostLocated)] {
		if other.object.Origin != nil {
			f.Related[i].Location, _ = other.object.Origin.Locate(other.field)
		}
	}
	var through []finding.Related
	f.Location, through = d.at.object.Origin.Locate(d.at.field)
	f.Related = append(f.Related, through...)
	p.findings = append(p.findings, f)
}
