//go:build differential

// Package generate makes random clusters and workloads that are tight enough
// to tell a right simulator from a wrong one.
package generate

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

// family is one kind of case. Its build function returns the scenario.
type family struct {
	name, about string
	build       func(*builder) string
}

// Seeds below these try the simulator. Then come the bounds behind errors, changes, and events of several steps.
const firstBoundSeed, firstChangeSeed, firstEventSeed = 5000, 7000, 8000

func families(seed uint64) []family {
	if seed >= firstEventSeed {
		return []family{
			{"upgraded", "A pool is upgraded under budgets.", (*builder).upgraded},
			{"several", "Several nodes, or a pool, are drained or lost at once.", (*builder).several},
			{"chained", "One event follows another.", (*builder).chained},
		}
	}
	if seed >= firstChangeSeed {
		return []family{
			{"updated", "Workloads get other sizes, counts and constraints.", (*builder).updated},
			{"replaced", "Workloads come and go, and some updates are refused.", (*builder).replaced},
			{"daemons", "A DaemonSet changes beside other pods.", (*builder).changedDaemons},
		}
	}
	if seed >= firstBoundSeed {
		return []family{
			{"passing", "Pods of Jobs fill the nodes for a while.", (*builder).passing},
			{"adopted", "Controllers adopt pods that run already.", (*builder).adopted},
			{"idle", "Paused and suspended workloads ask for nothing.", (*builder).idle},
			{"ordinals", "Terms select some of the pods of a Job or a StatefulSet.", (*builder).ordinals},
			{"quota", "Preemption may free a quota.", (*builder).quotaAndPreemption},
			{"named", "Pods that name their node anchor those that depend on them.", (*builder).namedNodes},
		}
	}
	return []family{
		{"bound", "Claims are bound to zonal and local volumes.", (*builder).boundVolumes},
		{"static", "Claims wait for their first consumer and take existing volumes.", (*builder).staticVolumes},
		{
			"provisioned",
			"Provisioned volumes pin the pods of a StatefulSet to their zones.",
			(*builder).provisionedVolumes,
		},
		{"exclusive", "Several pods want a claim that only one may use.", (*builder).singleWriter},
		{"victims", "Priorities, budgets and start times choose the victims.", (*builder).victims},
		{"queue", "Several workloads wait, and room opens for some.", (*builder).queue},
		{"preemptors", "Several workloads preempt.", (*builder).preemptors},
		{"statefulset", "A StatefulSet rolls out.", (*builder).statefulSetRollout},
		{"daemonset", "DaemonSets roll out.", (*builder).daemonSetRollout},
		{"deployment", "Deployments roll out.", (*builder).deploymentRollout},
		{"images", "Images that the nodes hold sway the scores.", (*builder).images},
		{"scores", "Preferences and free resources choose the nodes.", (*builder).scores},
		{"filters", "Workloads with hard constraints compete.", (*builder).filters},
		{"drain", "A node is drained under budgets.", (*builder).drain},
		{"outage", "A node or a zone is lost.", (*builder).outage},
		{"autoscale", "Autoscalers reach their maxima, under a quota or not.", (*builder).autoscale},
		{"storage", "Claims of several kinds share volumes, among priorities.", (*builder).mixedStorage},
		{"displaced", "A lost node sends several workloads preempting at once.", (*builder).displaced},
		{"entangled", "Workloads depend on and repel each other.", (*builder).entangled},
		{"mixed", "A little of everything.", (*builder).mixed},
	}
}

// Case returns the case of a seed, not yet recorded. Consecutive seeds go round
// the families.
func Case(seed uint64) (*differential.Case, error) {
	all := families(seed)
	family := all[seed%uint64(len(all))]
	b := &builder{random: rand.New(rand.NewPCG(seed, 0))}
	c := &differential.Case{
		Name:     fmt.Sprintf("%s-%04d", family.name, seed),
		About:    family.about,
		Scenario: family.build(b),
	}
	c.CompareNodes, c.Then = !b.racy, b.then
	var err error
	c.Nodes, err = encode(b.inventory)
	if err != nil {
		return nil, err
	}
	if b.base != nil {
		c.Base, err = encode(b.base)
		if err != nil {
			return nil, err
		}
	}
	c.Manifests, err = encode(b.manifests)
	return c, err
}

// builder collects the objects of one case.
type builder struct {
	random                     *rand.Rand
	nodes                      []*corev1.Node
	inventory, base, manifests []runtime.Object
	// free is the CPU, in millicores, that residents leave on each node.
	free          map[string]int
	residents     int
	classes, then []string
	// racy is set when controllers race the scheduler for the choice of nodes.
	racy bool
}

// between includes both ends.
func (b *builder) between(low, high int) int { return low + b.random.IntN(high-low+1) }

func (b *builder) chance(percent int) bool { return b.random.IntN(100) < percent }

func pick[T any](b *builder, options ...T) T { return options[b.random.IntN(len(options))] }

// some returns up to count of the options, in a random order.
func some[T any](b *builder, count int, options ...T) []T {
	var chosen []T
	for _, i := range b.random.Perm(len(options))[:min(count, len(options))] {
		chosen = append(chosen, options[i])
	}
	return chosen
}

// apps names workloads so that the order of arrival is not that of creation.
func (b *builder) apps(low, high int) []string {
	return some(b, b.between(low, high), "api", "cart", "db", "mail", "web")
}
