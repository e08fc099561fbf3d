package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// unnamedNodesSince is the release whose message counts the nodes that a pod
// which names others is not meant for.
const unnamedNodesSince kube.Version = 32

// Message returns the sentence that a Pending pod's events would show.
func (s *Scheduler) Message(pod *Pod) string {
	if name := pod.Spec.NodeName; name != "" {
		return fmt.Sprintf("the pod names node %s, which is not there or is full.", name)
	}
	c := s.begin(pod)
	defer c.end()
	counted, nodes := map[string]int{}, 0
	// Neighbours are mostly refused alike, and are worded once.
	var last refusal
	var example *Node
	run := 0
	flush := func() {
		if run > 0 && (last.reason != NotNamed || s.cluster.Version >= unnamedNodesSince) {
			for _, text := range c.wording(example, last.reason) {
				counted[text] += run
			}
		}
	}
	for _, node := range s.bySlot {
		if node.State() == Absent {
			continue
		}
		if refused := c.refusalOf(node); refused != last || run == 0 {
			flush()
			last = refused
			example = node
			run = 0
		}
		nodes, run = nodes+1, run+1
	}
	flush()
	var entries []string
	for text, count := range counted {
		entries = append(entries, fmt.Sprintf("%d %s", count, text))
	}
	slices.Sort(entries)
	switch {
	case nodes == 0:
		return "no nodes available to schedule pods"
	case pod.Pin == nil && c.view.selection.conflicts():
		entries = []string{"pod affinity terms conflict"}
	case c.claims.stranded():
		entries = []string{"pod has unbound immediate PersistentVolumeClaims"}
	}
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, strings.Join(entries, ", "))
}

// refusal is equal only for nodes that are refused in the same words.
type refusal struct {
	reason              Reason
	cpu, memory, places bool
	own                 *Node
}

func (c *cycle) refusalOf(node *Node) refusal {
	switch reason := c.filter(node); {
	case reason&NoRoom != 0 && len(c.pod.Requests.Others) == 0:
		left := c.free[node.slot].minus(needOf(&c.pod.Requests))
		return refusal{
			reason: Full,
			cpu:    left.cpu < 0,
			memory: left.memory < 0,
			places: node.Used.Pods >= node.Allocatable.Pods,
		}
	case reason&(NoRoom|VolumeElsewhere) != 0, reason == Tainted && c.cluster.Version < anonymousTaintsSince:
		return refusal{reason: reason, own: node}
	default:
		return refusal{reason: reason}
	}
}

func (c *cycle) wording(node *Node, reason Reason) []string {
	_, text := reason.wording()
	switch reason {
	case 0:
		return nil
	case TooSmall, Full:
		return fitWording(c.pod.Pod, node)
	case Tainted:
		text = c.taintWording(node)
	case VolumeElsewhere:
		if c.volumeReasons(node)&NoVolume != 0 {
			_, also := NoVolume.wording()
			return []string{text, also}
		}
	}
	return []string{text}
}

// Verdicts shows, for each node, the filter that refuses it or its scores.
func (s *Scheduler) Verdicts(pod *Pod) []outcome.Verdict {
	chosen := s.Choose(pod)
	c := s.begin(pod)
	defer c.end()
	c.prepareScores()
	c.list = c.list[:0]
	c.listAll()
	verdicts := make([]outcome.Verdict, len(c.list))
	place := map[*Node]*outcome.Verdict{}
	for i, listed := range c.list {
		reason := c.filter(listed.node)
		plugin, _ := reason.wording()
		verdicts[i] = outcome.Verdict{
			Node:    listed.node.Name,
			Filter:  plugin,
			Reasons: c.wording(listed.node, reason),
			Chosen:  listed.node == chosen,
		}
		place[listed.node] = &verdicts[i]
	}
	feasible := c.feasible(c.list)
	c.score(feasible)
	for _, scored := range feasible {
		verdict := place[scored.node]
		verdict.Total = scored.total
		for plugin, scorer := range scorers {
			verdict.Scores = append(
				verdict.Scores,
				outcome.Score{Plugin: scorer.name, Score: scored.scores[plugin], Weight: pod.weights[plugin]},
			)
		}
	}
	return verdicts
}

// Obstacles is a node, and every reason why a pod cannot go there.
type Obstacles struct {
	Node    *Node
	Reasons Reason
}

// SpreadState is how one hard constraint stands for a pod.
type SpreadState struct {
	*cluster.Spread
	// Domains lists the nodes that take part, by the value of the key.
	Domains map[string][]*Node
	// Counts holds the matching pods by the value of the key.
	Counts map[string]int
	// Refuses holds the values whose nodes the constraint refuses.
	Refuses map[string]bool
}

// Diagnosis is all that stands between a pod and the nodes.
type Diagnosis struct {
	Nodes   []Obstacles
	Spreads []SpreadState
}

// Diagnose runs every filter on every node that the pod could be meant for.
func (s *Scheduler) Diagnose(pod *Pod) Diagnosis {
	c := s.begin(pod)
	defer c.end()
	var diagnosis Diagnosis
	for _, node := range s.nodes {
		if node.State() != Absent && (pod.Pin == nil || pod.Pin == node) {
			diagnosis.Nodes = append(diagnosis.Nodes, Obstacles{node, c.allReasons(node)})
		}
	}
	for i := range pod.hard {
		diagnosis.Spreads = append(diagnosis.Spreads, c.spreadState(&pod.hard[i], &c.spread.hard[i]))
	}
	return diagnosis
}

func (c *cycle) spreadState(rule *spreadRule, count *hardCount) SpreadState {
	state := SpreadState{rule.Spread, map[string][]*Node{}, map[string]int{}, map[string]bool{}}
	for _, node := range c.nodes {
		if c.takesPart(rule, node.Index) {
			value := node.Labels[rule.Key()]
			state.Domains[value] = append(state.Domains[value], node)
			state.Counts[value] = count.at(node.Index)
			state.Refuses[value] = count.skew(node) > rule.MaxSkew()
		}
	}
	return state
}

// VerdictsAgain is Verdicts for a bound pod, as if it had yet to be placed.
func (s *Scheduler) VerdictsAgain(pod *Pod) []outcome.Verdict {
	node := pod.Node
	place := s.detach(pod)
	defer s.attach(pod, node, place)
	unclaimed := *pod
	unclaimed.Mounts = slices.Clone(pod.Mounts)
	for i, mount := range pod.Mounts {
		// The pod is no rival for its own claims.
		shared := *mount.Claim
		shared.Modes = nil
		unclaimed.Mounts[i].Claim = &shared
	}
	return s.Verdicts(&unclaimed)
}
