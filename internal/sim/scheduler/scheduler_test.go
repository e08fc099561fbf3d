package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// bench is a scheduler without controllers: tests make and bind pods by hand.
type bench struct {
	*scheduler.Scheduler
	infos map[string]*scheduler.PodInfo
	made  int
}

func newBench(t *testing.T, manifests, nodes string) *bench {
	c := fixture.Cluster(t, manifests, nodes)
	b := &bench{Scheduler: scheduler.New(c, scheduler.Options{}), infos: map[string]*scheduler.PodInfo{}}
	for _, w := range c.Workloads {
		b.infos[w.Ref.Name] = b.PodInfo(w, w.Pod)
	}
	return b
}

func (b *bench) pod(name string) *scheduler.Pod {
	b.made++
	return &scheduler.Pod{PodInfo: b.infos[name], ID: b.made, Started: int64(b.made)}
}

func (b *bench) put(node string, names ...string) {
	for _, name := range names {
		b.Bind(b.pod(name), b.Node(node))
	}
}

func ranked(name, cpu string, priority int) string {
	return fmt.Sprintf(
		"---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: %d}\n",
		name,
		priority,
	) +
		fixture.Workload(
			"Deployment",
			name,
			cpu,
			"",
			"priorityClassName: "+name+",",
		)
}

var threeNodes = fixture.Pools("name: n, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 8Gi}")

func TestMessageSortsCountsAsStrings(t *testing.T) {
	nodes := fixture.Pools(
		"name: small, count: 10, allocatable: {cpu: 1, memory: 8Gi}",
		`name: kept, count: 2, taints: ["a:NoSchedule"], allocatable: {cpu: 4, memory: 8Gi}`,
	)
	b := newBench(t, fixture.Workload("Deployment", "web", "2", "", ""), nodes)
	const want = "0/12 nodes are available: 10 Insufficient cpu, 2 node(s) had untolerated taint(s)."
	if got := b.Message(b.pod("web")); got != want {
		t.Errorf("got %q", got)
	}
}

func TestChooseTakesTheEmptiestNodeAndThenTheFirstByName(t *testing.T) {
	b := newBench(t, fixture.Workload("Job", "work", "1", "", ""), threeNodes)
	b.put("n-1", "work")
	if got := b.Choose(b.pod("work")).Name; got != "n-2" {
		t.Errorf("got %s", got)
	}
}

func TestPreemptChoosesTheCheapestVictims(t *testing.T) {
	manifests := ranked("low", "1", 1) + ranked("big", "3", 1) + ranked("mid", "4", 5) + ranked("top", "3", 9)
	for name, c := range map[string]struct {
		nodes [3]string
		want  string
	}{
		"the lowest priority, even if more go": {[3]string{"mid", "low low low low", "mid"}, "n-2 1 1 1"},
		"then the fewest":                      {[3]string{"low low low low", "low big", "mid"}, "n-2 3"},
		"then the latest started":              {[3]string{"big", "big", "big"}, "n-3 3"},
		"never an equal":                       {[3]string{"top", "top", "top"}, ""},
	} {
		b := newBench(t, manifests, threeNodes)
		for i, pods := range c.nodes {
			b.put(fmt.Sprint("n-", i+1), strings.Fields(pods)...)
		}
		got := ""
		if preemption := b.Preempt(b.pod("top"), nil); preemption != nil {
			got = preemption.Node.Name
			for _, victim := range preemption.Victims {
				got += fmt.Sprint(" ", victim.Requests.CPU/1000)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoRoomIsMadeOnAnUnreachableNode(t *testing.T) {
	manifests := ranked(
		"low",
		"4",
		1,
	) + fixture.Workload(
		"Deployment",
		"toleratesClosed",
		"4",
		"",
		"priorityClassName: system-node-critical, tolerations: [{operator: Exists}],",
	)
	b := newBench(t, manifests, fixture.Pools("name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}"))
	b.put("n-1", "low")
	for state, want := range map[scheduler.State]bool{scheduler.Cordoned: true, scheduler.Unreachable: false} {
		b.SetState(b.Node("n-1"), state)
		if got := b.Preempt(b.pod("toleratesClosed"), nil) != nil; got != want {
			t.Errorf("in state %d, whether it preempts is %t", state, got)
		}
	}
}

func TestTheQueueGoesByPriorityAndWakesOnlyForRoom(t *testing.T) {
	b := newBench(
		t,
		ranked("low", "1", 1)+ranked("top", "4", 9),
		fixture.Pools("name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}"),
	)
	low, top := b.pod("low"), b.pod("top")
	b.Enqueue(low)
	b.Enqueue(top)
	if b.Next() != top {
		t.Fatal("the older pod goes before the higher priority")
	}
	b.Bind(top, b.Node("n-1"))
	b.Park(b.Next())
	b.SetState(b.Node("n-1"), scheduler.Ready)
	if b.Next() != nil {
		t.Fatal("a parked pod is tried although nothing made room")
	}
	b.Delete(top)
	if b.Next() != low {
		t.Error("a parked pod is not tried although there is room")
	}
}
