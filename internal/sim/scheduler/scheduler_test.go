package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// testScheduler has no controllers: tests make and bind the pods themselves.
type testScheduler struct {
	*scheduler.Scheduler
	infos map[string]*scheduler.PodInfo
	made  int
}

func newTestScheduler(t *testing.T, manifests, nodes string) *testScheduler {
	c := fixture.Cluster(t, manifests, nodes)
	s := &testScheduler{Scheduler: scheduler.New(c, scheduler.Options{}), infos: map[string]*scheduler.PodInfo{}}
	for _, w := range c.Workloads {
		s.infos[w.Ref.Name] = s.PodInfo(w, w.Pod)
	}
	return s
}

func (s *testScheduler) pod(name string) *scheduler.Pod {
	s.made++
	return &scheduler.Pod{PodInfo: s.infos[name], ID: s.made, Started: int64(s.made)}
}

func (s *testScheduler) put(node string, names ...string) {
	for _, name := range names {
		s.Bind(s.pod(name), s.Node(node))
	}
}

// withPriority writes a Deployment, and a PriorityClass of the same name for it.
func withPriority(name, cpu string, priority int) string {
	const class = "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: %d}\n"
	deployment := fixture.Workload("Deployment", name, cpu, "", "priorityClassName: "+name+",")
	return fmt.Sprintf(class, name, priority) + deployment
}

var (
	oneNode    = fixture.Pools("name: n, count: 1, allocatable: {cpu: 4, memory: 8Gi}")
	threeNodes = fixture.Pools("name: n, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 8Gi}")
)

func TestMessageSortsCountsAsStrings(t *testing.T) {
	nodes := fixture.Pools(
		"name: small, count: 10, allocatable: {cpu: 1, memory: 8Gi}",
		`name: kept, count: 2, taints: ["a:NoSchedule"], allocatable: {cpu: 4, memory: 8Gi}`,
	)
	s := newTestScheduler(t, fixture.Workload("Deployment", "web", "2", "", ""), nodes)
	const want = "0/12 nodes are available: 10 Insufficient cpu, 2 node(s) had untolerated taint(s)."
	if got := s.Message(s.pod("web")); got != want {
		t.Errorf("got %q", got)
	}
}

func TestChooseTakesTheEmptiestNodeAndThenTheFirstByName(t *testing.T) {
	s := newTestScheduler(t, fixture.Workload("Job", "work", "1", "", ""), threeNodes)
	s.put("n-1", "work")
	if got := s.Choose(s.pod("work")).Name; got != "n-2" {
		t.Errorf("got %s", got)
	}
}

func TestPreemptChoosesTheCheapestVictims(t *testing.T) {
	manifests := withPriority("low", "1", 1) + withPriority("big", "3", 1) +
		withPriority("mid", "4", 5) + withPriority("top", "3", 9)
	for name, c := range map[string]struct {
		nodes [3]string
		want  string
	}{
		"the lowest priority, even if more go": {[3]string{"mid", "low low low low", "mid"}, "n-2 1 1 1"},
		"then the fewest":                      {[3]string{"low low low low", "low big", "mid"}, "n-2 3"},
		"then the latest started":              {[3]string{"big", "big", "big"}, "n-3 3"},
		"never an equal":                       {[3]string{"top", "top", "top"}, ""},
	} {
		s := newTestScheduler(t, manifests, threeNodes)
		for i, pods := range c.nodes {
			s.put(fmt.Sprint("n-", i+1), strings.Fields(pods)...)
		}
		got := ""
		if preemption := s.Preempt(s.pod("top"), nil); preemption != nil {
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
	const goesAnywhere = "priorityClassName: system-node-critical, tolerations: [{operator: Exists}],"
	manifests := withPriority("low", "4", 1) + fixture.Workload("Deployment", "tolerant", "4", "", goesAnywhere)
	s := newTestScheduler(t, manifests, oneNode)
	s.put("n-1", "low")
	for state, want := range map[scheduler.State]bool{scheduler.Cordoned: true, scheduler.Unreachable: false} {
		s.SetState(s.Node("n-1"), state)
		if got := s.Preempt(s.pod("tolerant"), nil) != nil; got != want {
			t.Errorf("in state %d, whether it preempts is %t", state, got)
		}
	}
}

func TestTheQueueGoesByPriorityAndWakesOnlyForRoom(t *testing.T) {
	s := newTestScheduler(t, withPriority("low", "1", 1)+withPriority("top", "4", 9), oneNode)
	low := s.pod("low")
	top := s.pod("top")
	s.Enqueue(low)
	s.Enqueue(top)
	if s.Next() != top {
		t.Fatal("the older pod goes before the higher priority")
	}
	s.Bind(top, s.Node("n-1"))
	s.Park(s.Next())
	s.SetState(s.Node("n-1"), scheduler.Ready)
	if s.Next() != nil {
		t.Fatal("a parked pod is tried although nothing made room")
	}
	s.Delete(top)
	if s.Next() != low {
		t.Error("a parked pod is not tried although there is room")
	}
}
