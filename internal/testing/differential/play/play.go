//go:build differential

// Package play acts out a case's scenario on a real control plane. It does the
// part of kubectl, the node controller and the autoscaler.
//
// play.go applies the case and plays its events, which are in apply.go, change.go, rollout.go,
// drain.go and nodes.go. dump.go plays what happens before a dump. After each step, steps.go
// waits for the cluster to settle. At the end, outcome.go counts the pods.
package play

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// player holds one run of one case.
type player struct {
	plane *controlplane.Plane
	quiet time.Duration
	// The case's inventory is split into existingPods and the rest.
	inventory, existingPods []object
	// Its manifests are split into workloads, in their order of arrival, and the rest.
	manifests, workloads []object
	// changed holds the manifests that the scenario "change" applies.
	changed []object
	// touches counts the calls of touch, so that each writes a new value.
	touches int
}

// Record plays the case once and adds the outcome to its recording. A step
// ends only after nothing has changed for the quiet time.
func Record(ctx context.Context, plane *controlplane.Plane, c *differential.Case, quiet time.Duration) error {
	p := &player{plane: plane, quiet: quiet}
	if err := p.load(c); err != nil {
		return err
	}
	if err := plane.Reset(ctx); err != nil {
		return err
	}
	if err := p.apply(ctx); err != nil {
		return err
	}
	dump, err := p.dumpAfter(ctx, c.BeforeDump)
	if err != nil {
		return err
	}
	outcome, err := p.play(ctx, c)
	if err != nil {
		return err
	}
	if dump != nil {
		c.Dump = dump
		c.Recording = differential.Recording{}
	}
	c.Recording.Kubernetes = plane.Version
	c.Recording.Add(outcome)
	return nil
}

func (p *player) load(c *differential.Case) error {
	inventory, err := decode(c.Nodes)
	if err != nil {
		return err
	}
	p.existingPods, p.inventory = splitWorkloads(inventory)
	if c.JobsEnded {
		p.existingPods = slices.DeleteFunc(p.existingPods, func(o object) bool { return isJobPod(o.(*corev1.Pod)) })
	}
	manifests, err := decode(c.Manifests)
	if err != nil {
		return err
	}
	if eventsOf(c)[0] == "change" {
		p.changed = manifests
		manifests, err = decode(c.Base)
		if err != nil {
			return err
		}
	}
	p.setManifests(manifests)
	return nil
}

func (p *player) setManifests(manifests []object) {
	p.workloads, p.manifests = splitWorkloads(manifests)
	sortByArrival(p.workloads, only[*schedulingv1.PriorityClass](slices.Concat(p.inventory, p.manifests)))
}

func (p *player) play(ctx context.Context, c *differential.Case) (outcome differential.Outcome, err error) {
	scenarios := eventsOf(c)
	for _, scenario := range scenarios {
		if err := p.playEvent(ctx, scenario, &outcome); err != nil {
			return outcome, err
		}
	}
	if err := p.retryPending(ctx); err != nil {
		return outcome, err
	}
	if slices.Contains(scenarios, "rollout") || scenarios[0] == "change" {
		outcome.Stalled = p.stalled()
	}
	outcome.Workloads = p.countPods(c.CompareNodes)
	outcome.Preempted = p.preempted()
	return outcome, nil
}

// eventsOf lists the case's scenario and what follows it. A dump shows the base, so
// the change comes first there, whatever the scenario is.
func eventsOf(c *differential.Case) []string {
	events := append([]string{c.Scenario}, c.Then...)
	if len(c.BeforeDump) > 0 && c.Base != nil && c.Scenario != "change" {
		return append([]string{"change"}, events...)
	}
	return events
}

// playEvent plays a scenario such as "rollout" or "drain=n1,n2" on the applied case.
func (p *player) playEvent(ctx context.Context, scenario string, outcome *differential.Outcome) (err error) {
	event, targets, _ := strings.Cut(scenario, "=")
	if event == "apply" {
		return nil
	}
	p.waitOutBackoff()
	var undrained []string
	switch event {
	case "change":
		outcome.Refused, err = p.change(ctx)
	case "rollout":
		err = p.rollOut(ctx)
	case "hpa-max":
		err = p.scaleToMaximum(ctx)
	case "drain":
		undrained, err = p.drain(ctx, p.nodesOf(event, targets))
		outcome.Undrained = sortedUnion(outcome.Undrained, undrained)
	case "upgrade-pool":
		undrained, err = p.upgrade(ctx, p.nodesOf(event, targets))
		outcome.Undrained = sortedUnion(outcome.Undrained, undrained)
	case "fail-node", "fail-zone":
		err = p.fail(ctx, p.nodesOf(event, targets))
	case "remove-node", "remove-zone", "remove-pool":
		err = p.remove(ctx, p.nodesOf(event, targets))
	default:
		err = fmt.Errorf("unknown scenario %q", scenario)
	}
	return err
}

// sortedUnion never returns nil, which in an Outcome would mean that there was no drain.
func sortedUnion(a, b []string) []string {
	union := append([]string{}, lists.Union(a, b)...)
	slices.Sort(union)
	return union
}
