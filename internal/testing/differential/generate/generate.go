//go:build differential

// Package generate makes random clusters and workloads that are tight enough
// to tell a right simulator from a wrong one.
//
// families.go lists the kinds of case, and each is built by one method of builder. The parts that
// they share are in cluster.go, workloads.go and constraints.go. A seed must keep giving the same
// case, since the docs and the known limits refer to it, so the order of the random draws matters.
package generate

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

// Case returns the case of a seed, not yet recorded. Consecutive seeds take
// the families in turn.
func Case(seed uint64) (*differential.Case, error) {
	all := familiesOf(seed)
	family := all[seed%uint64(len(all))]
	b := &builder{random: rand.New(rand.NewPCG(seed, 0))}
	scenario := family.build(b)
	c := &differential.Case{
		Name:         fmt.Sprintf("%s-%04d", family.name, seed),
		About:        family.about,
		Scenario:     scenario,
		Then:         b.then,
		BeforeDump:   b.beforeDump,
		CompareNodes: !b.racy,
	}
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
	// freeCPU is the millicores that the existing pods leave on each node.
	freeCPU         map[string]int
	existingPods    int
	priorityClasses []string
	// then lists the events that follow the scenario.
	then []string
	// beforeDump lists what happens to the running cluster before it is dumped.
	beforeDump []string
	// racy is set when controllers race the scheduler for the choice of nodes, which then cannot be compared.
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

// appNames returns between low and high names. Workloads arrive in the order of
// their names, so shuffling those makes it differ from the order of the manifests.
func (b *builder) appNames(low, high int) []string {
	return some(b, b.between(low, high), "api", "cart", "db", "mail", "web")
}
