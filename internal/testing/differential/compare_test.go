package differential_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

const (
	twinNodes = `
{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 1, memory: 1Gi, pods: 9}}}
---
{apiVersion: v1, kind: Node, metadata: {name: n2}, status: {allocatable: {cpu: 1, memory: 1Gi, pods: 9}}}
`
	lonePod = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: main, image: shop/web:1.0}]}
`
)

func TestCompareTellsTieBreaksFromDisagreements(t *testing.T) {
	for _, test := range []struct {
		// nodes holds the node that the pod took in each real run.
		nodes     []string
		tieBreaks uint64
		want      differential.Agreement
		unmatched int
	}{
		{[]string{"n1"}, 0, differential.Exact, 0},
		{[]string{"n2"}, 0, differential.Disagree, 1},
		{[]string{"n2"}, 50, differential.TieBreak, 0},
		{[]string{"n2", "n1"}, 50, differential.Exact, 0},
		{[]string{"n3", "n3"}, 50, differential.Disagree, 2},
		{[]string{"n3", "n2"}, 50, differential.TieBreak, 1},
	} {
		c := differential.Case{Scenario: "apply", Nodes: []byte(twinNodes), Manifests: []byte(lonePod)}
		for _, node := range test.nodes {
			c.Recording.Add(differential.Outcome{Workloads: map[string]differential.Pods{
				"Pod/default/web": {Running: 1, Nodes: map[string]int{node: 1}},
			}})
		}
		got := verdictOf(t, &c, test.tieBreaks)
		if got.Agreement != test.want || got.Unmatched != test.unmatched {
			t.Errorf("got %+v for %+v", got, test)
		}
	}
}

func TestADumpTakesThePlaceOfTheNodes(t *testing.T) {
	c := differential.Case{
		Scenario:  "apply",
		Nodes:     []byte(twinNodes),
		Dump:      []byte(strings.ReplaceAll(twinNodes, "name: n", "name: dumped")),
		Manifests: []byte(lonePod),
	}
	c.Recording.Add(differential.Outcome{Workloads: map[string]differential.Pods{
		"Pod/default/web": {Running: 1, Nodes: map[string]int{"dumped1": 1}},
	}})
	if got := verdictOf(t, &c, 0); got.Agreement != differential.Exact {
		t.Errorf("got %+v", got)
	}
}
