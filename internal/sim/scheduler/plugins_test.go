package scheduler_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

// placements plays every event, and says where the pods end and why the others wait.
func placements(c *cluster.Cluster, options scheduler.Options) (lines []string) {
	s := scenario.Apply(c, options)
	for _, definition := range scenario.Definitions {
		for _, event := range s.Events(definition.Kind) {
			s.WhatIf(func() {
				s.Play(event)
				for _, state := range s.States {
					pods := map[string]int{}
					for node, count := range state.Placement() {
						pods[node.Name] = count
					}
					line := fmt.Sprint(event, state.Ref, pods, len(state.Preempted), s.SchedulerMessage(state))
					lines = append(lines, line)
				}
			})
		}
	}
	return lines
}

func TestAPluginThatDeclaresNothingGetsNoShortcut(t *testing.T) {
	scheduler.WithUndeclaredPlugin(t)
	refused := false
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		plain := placements(c, scheduler.Options{Exhaustive: true})
		if diff := cmp.Diff(plain, placements(c, scheduler.Options{})); diff != "" {
			t.Fatalf("plain (-) and with shortcuts (+):\n%s", diff)
		}
		refused = refused || strings.Contains(strings.Join(plain, "\n"), "ahead of their neighbour")
	})
	if !refused {
		t.Error("the plugin never kept a pod Pending")
	}
}
