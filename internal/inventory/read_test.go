package inventory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const header = "apiVersion: schedlint/v1\nkind: Inventory\n"

const shortForm = header + `kubeVersion: 1.30
priorityClasses: {high: 1000, batch: {value: -1, preemptionPolicy: Never, globalDefault: true}}
pools:
  - name: general
    count: 4
    maxCount: 9
    zones: [a, a, 1]
    allocatable: {cpu: 3920m, memory: 15Gi}
  - name: gpu
    count: 1
    cordoned: true
    allocatable: {cpu: 8, memory: 30Gi, pods: 58, nvidia.com/gpu: 1}
    labels: {spot: true, generation: 007, kubernetes.io/arch: arm64}
    taints: ["nvidia.com/gpu=true:NoSchedule", "slow:PreferNoSchedule", {key: a, effect: NoExecute}]
    daemonSets:
      - {name: driver, requests: {cpu: 0.1}, priority: 7, hostPorts: [9100, 53/UDP], labels: {app: driver}}
`

const listedForm = header + `pools:
  - name: general
    count: 2
    allocatable: {cpu: 4, memory: 15Gi}
    taints: ["a:NoSchedule"]
    nodes:
      n1: {zone: a, cordoned: true, labels: {disk/node: n1}}
      n2: {zone: b, allocatable: {cpu: 2}, taints: []}
workloads:
  - owner: {kind: DaemonSet, name: agent}
    spec: {containers: [{name: a, resources: {requests: {cpu: 1}}}]}
    pods:
      x: n1
`

const bareNode = "---\n{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {cpu: 2, memory: 1Gi}}}\n"

func mustRead(t *testing.T, text string) *manifest.Inventory {
	t.Helper()
	state, problems := Read("nodes.yaml", []byte(text))
	if state == nil || len(problems) > 0 {
		t.Fatalf("got %+v from\n%s", problems, text)
	}
	return state
}

// describe gives a line for each object, without the kubernetes.io/ of labels and taints.
func describe(inventory *manifest.Inventory) []string {
	var lines []string
	for _, object := range inventory.Objects {
		line := object.Ref.String()
		switch value := object.Value.(type) {
		case *corev1.Node:
			line += describeNode(value)
		case *corev1.Pod:
			line += describePod(value)
		case *schedulingv1.PriorityClass:
			line += fmt.Sprint(" ", value.Value, " ", value.GlobalDefault)
		}
		lines = append(lines, strings.ReplaceAll(line, "kubernetes.io/", ""))
	}
	return lines
}

func describeNode(node *corev1.Node) string {
	text := fmt.Sprint(" ", node.Labels, " ", describeResources(node.Status.Allocatable))
	for _, taint := range node.Spec.Taints {
		text += " " + taint.ToString()
	}
	return text
}

func describePod(pod *corev1.Pod) string {
	text := ""
	for _, owner := range pod.OwnerReferences {
		text += " of " + owner.Name
	}
	text += " on " + pod.Spec.NodeName
	if pod.Spec.Priority != nil {
		text += fmt.Sprint(" ", *pod.Spec.Priority)
	}
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			text += fmt.Sprint(" ", port.HostPort, "/", port.Protocol)
		}
		text += " " + describeResources(container.Resources.Requests)
	}
	return text
}

func describeResources(list corev1.ResourceList) string {
	amounts := map[string]string{}
	for name, amount := range list {
		amounts[string(name)] = amount.String()
	}
	return inlineQuantities(amounts)
}

// mustRefuse reads a text that has exactly one error, and gives that.
func mustRefuse(t *testing.T, text string) finding.Finding {
	t.Helper()
	inventory, problems := Read("nodes.yaml", []byte(text))
	if inventory != nil || len(problems) != 1 {
		t.Fatalf("want one error, got %+v from\n%s", problems, text)
	}
	return problems[0]
}

func TestBothFormsInOneFile(t *testing.T) {
	state := mustRead(t, shortForm+bareNode+"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
	general := func(number int, zone string) string {
		const labels = "map[arch:amd64 hostname:general-%[1]d os:linux topology.zone:%[2]s]"
		return fmt.Sprintf("Node general-%[1]d "+labels+" {cpu: 3920m, memory: 15Gi, pods: 110}", number, zone)
	}
	want := []string{
		"PriorityClass high 1000 false",
		"PriorityClass batch -1 true",
		"Node n1 map[arch:amd64 hostname:n1 os:linux] {cpu: 2, memory: 1Gi, pods: 110}",
		general(1, "a"),
		general(2, "a"),
		general(3, "1"),
		general(4, "a"),
		"Node gpu-1 map[generation:007 arch:arm64 hostname:gpu-1 os:linux spot:true] " +
			"{cpu: 8, memory: 30Gi, nvidia.com/gpu: 1, pods: 58} " +
			"nvidia.com/gpu=true:NoSchedule slow:PreferNoSchedule a:NoExecute node.unschedulable:NoSchedule",
		"Pod kube-system/driver-gpu-1 of driver on gpu-1 7 9100/TCP 53/UDP {cpu: 100m}",
	}
	if diff := cmp.Diff(want, describe(state)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if state.KubeVersion != "1.30" || !state.ListsClasses {
		t.Errorf("got the version %s, and ListsClasses %t", state.KubeVersion, state.ListsClasses)
	}
	if pool := state.Pools[0]; pool.MaxCount != 9 || !slices.Equal(pool.Zones, []string{"a", "1"}) {
		t.Errorf("the first pool is %+v", pool)
	}
	gpu := state.Pools[1]
	if gpu.MaxCount != 1 || !slices.Equal(gpu.Nodes, []string{"gpu-1"}) {
		t.Errorf("the second pool is %+v", gpu)
	}
	if len(gpu.Template.Spec.Taints) != 3 || len(gpu.Daemons) != 1 {
		t.Errorf("the second pool has the taints %v, and %d DaemonSets", gpu.Template.Spec.Taints, len(gpu.Daemons))
	}
	if at, _ := state.Objects[7].Origin.Locate(source.Dotted("spec.taints.1")); at.Line != 16 || at.Column != 48 {
		t.Errorf("the taint is at %+v", at)
	}
}

func TestAHigherCountAddsNodesLikeTheListedOnes(t *testing.T) {
	want := []string{
		"Pod default/agent-x of agent on n1 {cpu: 1}",
		"Node n1 map[disk/node:n1 arch:amd64 hostname:n1 os:linux topology.zone:a] " +
			"{cpu: 4, memory: 15Gi, pods: 110} a:NoSchedule node.unschedulable:NoSchedule",
		"Node n2 map[arch:amd64 hostname:n2 os:linux topology.zone:b] {cpu: 2, memory: 15Gi, pods: 110}",
		"Node general-3 map[disk/node:general-3 arch:amd64 hostname:general-3 os:linux topology.zone:a] " +
			"{cpu: 4, memory: 15Gi, pods: 110} a:NoSchedule",
		"Pod default/agent-general-3 of agent on general-3 {cpu: 1}",
	}
	got := describe(mustRead(t, strings.Replace(listedForm, "count: 2", "count: 3", 1)))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestJoinedOutputsLoseNothing(t *testing.T) {
	list := func(items ...string) string {
		const layout = "apiVersion: v1\nitems:\n- %s\nkind: List\nmetadata:\n  resourceVersion: \"\"\n"
		return fmt.Sprintf(layout, strings.Join(items, "\n- "))
	}
	const node = "{apiVersion: v1, kind: Node, metadata: {name: n1, uid: u}, status: {capacity: {cpu: 2, memory: 1Gi}}}"
	const single = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: n1}}"
	state := mustRead(t, list(node)+single+list(node, pod))
	if got := describe(state); len(got) != 3 || got[1] != "Namespace shop" {
		t.Fatalf("got %q", got)
	}
	if at, _ := state.Objects[2].Origin.Locate(nil); at.Line != 14 {
		t.Errorf("the pod is at line %d", at.Line)
	}
}

func TestClustersThatGrowFromNothing(t *testing.T) {
	for _, text := range []string{
		header + "pools: [{name: a, count: 0, maxCount: 3, allocatable: {cpu: 1, memory: 1Gi}}]",
		"{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}}",
	} {
		if state := mustRead(t, text); state.ListsClasses || state.KubeVersion != "" {
			t.Errorf("got %+v", state)
		}
	}
}

func TestMistakes(t *testing.T) {
	changed := func(old, written string) string { return strings.Replace(shortForm, old, written, 1) }
	listed := func(old, written string) string { return strings.Replace(listedForm, old, written, 1) }
	for _, test := range []struct {
		text  string
		line  int
		words string
	}{
		{"", 1, "no node"},
		{"No resources found\n", 1, "no node"},
		{header + "pools: [{name: a, count: 0, allocatable: {cpu: 1, memory: 1Gi}}]", 1, "no pool that can grow"},
		{changed("apiVersion: schedlint/v1\n", ""), 1, "lacks apiVersion"},
		{changed("schedlint/v1", "schedlint/v2"), 1, "must be schedlint/v1"},
		{changed("1.30", "1.3"), 3, "not supported"},
		{changed("high: 1000", "high: top"), 4, "a whole number or a mapping"},
		{changed("count: 4", "cuont: 4"), 7, "did you mean count?"},
		{changed("count: 4", "count: 2000000000"), 7, "at most 50000"},
		{changed("count: 1", "count: 50000"), 12, "limit of 50000"},
		{changed("maxCount: 9", "maxCount: 2"), 8, "below the count of 4"},
		{changed("[a, a, 1]", "[a, b c]"), 9, `"b c"`},
		{changed(", memory: 15Gi", ""), 10, "lacks memory"},
		{changed("15Gi", "15GB"), 10, "write 15Gi"},
		{changed("name: gpu", "name: general"), 11, "earlier pool"},
		{changed("pods: 58", "pod: 58"), 14, "did you mean pods?"},
		{changed("nvidia.com/gpu: 1", "gpu: 1"), 14, "with a domain"},
		{changed("spot: true", "kubernetes.io/hostname: a"), 15, "same on every node"},
		{changed(":NoSchedule", ":NoScheduling"), 16, "KEY=VALUE:EFFECT"},
		{changed("53/UDP", "70000/UDP"), 18, "ports end at"},
		{changed("  - name: gpu", "\t- name: gpu"), 11, "tab"},
		{bareNode + bareNode, 4, "here and at line 2"},
		{shortForm + strings.Replace(bareNode, "n1", "gpu-1", 1), 11, "listed twice, here and at line 20"},
		{strings.Replace(bareNode, "1Gi", "1 GB", 1), 2, "must be a quantity"},
		{strings.Replace(bareNode, "status", "spec: {taints: [a:NoSchedule]}, status", 1), 2, "must be a mapping"},
		{strings.Replace(bareNode, "n1", `"a,b"`, 1), 2, "no comma"},
		{strings.Replace(bareNode, "n1", `n1, labels: {topology.kubernetes.io/zone: "a,b"}`, 1), 2, "no comma"},
		{changed("- name: gpu\n    count", "- count"), 11, "has no name"},
		{listed("count: 2", "count: 1"), 5, "lists 2 nodes"},
		{listed("count: 2", "count: 2\n    zones: [a]"), 9, "give each node its zone"},
		{listed("n2: {", `"a,b": {`), 10, "no comma"},
		{listed("zone: b", "zoen: b"), 10, "did you mean zone?"},
		{listed("containers", "containrs"), 13, "unknown field"},
		{listed("x: n1", "x: {node: n1, started: today}"), 15, "is no time"},
		{"{apiVersion: v1, kind: Node, metadata: {name: a}}", 1, "any cpu or memory"},
	} {
		problem := mustRefuse(t, test.text)
		if problem.Location.Line != test.line || !strings.Contains(problem.Message+problem.Remedy, test.words) {
			t.Errorf("want %q at line %d, got %+v", test.words, test.line, problem)
		}
	}
}

// BenchmarkShortForm includes compiling the schema only in its first round.
func BenchmarkShortForm(b *testing.B) {
	for b.Loop() {
		Read("nodes.yaml", []byte(shortForm))
	}
}
