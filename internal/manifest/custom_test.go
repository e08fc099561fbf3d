package manifest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// readSets reads a custom workload, and gives its sets of pods.
func readSets(t *testing.T, text string) []PodSet {
	t.Helper()
	return readOne(t, text).Value.(*CustomWorkload).Sets
}

func TestRollout(t *testing.T) {
	rollout := webWith("apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout")
	for strategy, want := range map[string]string{
		"{canary: {}}": "false <nil> <nil> at spec.strategy.canary",
		"{canary: {maxSurge: 1, maxUnavailable: 0, steps: [{setWeight: 20}]}}": "false 1 0 at spec.strategy.canary",
		"{canary: {trafficRouting: {nginx: {}}}}":                              "true <nil> <nil> at ",
		"{canary: {trafficRouting: {nginx: {}}, dynamicStableScale: true}}":    "false <nil> 0 at ",
		"{blueGreen: {activeService: a}}":                                      "true <nil> <nil> at ",
	} {
		set := readSets(t, rollout+"  strategy: "+strategy)[0]
		rolling := set.Strategy.RollingUpdate
		got := fmt.Sprint(set.KeepsStable, " ", rolling.MaxSurge, rolling.MaxUnavailable, " at ", set.Fields.Rolling)
		if got != want {
			t.Errorf("%s: got %s, want %s", strategy, got, want)
		}
		if *set.Replicas != 5 || set.Template.Labels["app"] != "web" {
			t.Errorf("%s: got %d pods with the labels %v", strategy, *set.Replicas, set.Template.Labels)
		}
	}
}

func TestRolloutWithWorkloadRef(t *testing.T) {
	const text = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {workloadRef: {kind: Deployment, name: web}}}"
	if set := readSets(t, text)[0]; set.Rollout.Deployment != "web" || set.Strategy != nil {
		t.Errorf("got %+v", set)
	}
}

func TestPrometheus(t *testing.T) {
	object := readOne(t, `apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec:
  replicas: 2
  shards: 3
  retention: 1d
  podMetadata: {labels: {team: a}}
  nodeSelector: {disk: ssd}
  resources: {requests: {cpu: 1, memory: 1Gi}}
  containers: [{name: prometheus, resources: {requests: {cpu: 2}}}]
  storage: {volumeClaimTemplate: {spec: {storageClassName: fast}}}
`)
	set := object.Value.(*CustomWorkload).Sets[2]
	pod := set.Template.Spec
	labels := set.Template.Labels
	requests := pod.Containers[0].Resources.Requests
	for name, test := range map[string]struct{ got, want any }{
		"replicas":            {*set.Replicas, 2},
		"stateful":            {set.Controller, "StatefulSet"},
		"own label":           {labels["team"], "a"},
		"instance label":      {labels["prometheus"], "main"},
		"name label":          {labels["app.kubernetes.io/name"], "prometheus"},
		"shard label":         {labels["operator.prometheus.io/shard"], "2"},
		"node selector":       {pod.NodeSelector, "map[disk:ssd]"},
		"containers":          {len(pod.Containers), 1},
		"cpu":                 {requests.Cpu(), "2"},
		"memory":              {requests.Memory(), "1Gi"},
		"pod-level resources": {pod.Resources != nil, false},
		"claim":               {set.Claims[0].Name, "prometheus-main-db"},
		"storage class":       {*set.Claims[0].Spec.StorageClassName, "fast"},
		"unchecked fields":    {len(object.Unchecked), 0},
	} {
		if fmt.Sprint(test.got) != fmt.Sprint(test.want) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
}

func TestAutoscalingResources(t *testing.T) {
	const scaledObject = "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {scaleTargetRef: {name: web}}}"
	const nodePool = `apiVersion: karpenter.sh/v1
kind: NodePool
spec:
  limits: {cpu: 8}
  template:
    metadata: {labels: {a: b}}
    spec:
      taints: [{key: c, effect: NoSchedule}]
      requirements: [{key: d, operator: Exists, minValues: 2}]
`
	for text, want := range map[string]metav1.Object{
		scaledObject: &ScaledObject{
			ObjectMeta:  metav1.ObjectMeta{Namespace: "default"},
			TargetKind:  "Deployment",
			TargetName:  "web",
			MaxReplicas: 100,
		},
		nodePool: &NodePool{
			NodeLabels:   map[string]string{"a": "b"},
			Taints:       []corev1.Taint{{Key: "c", Effect: "NoSchedule"}},
			Requirements: []corev1.NodeSelectorRequirement{{Key: "d", Operator: "Exists"}},
			Limits:       corev1.ResourceList{"cpu": resource.MustParse("8")},
			Consolidates: true,
		},
	} {
		if diff := cmp.Diff(want, readOne(t, text).Value); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestMappedWorkloads(t *testing.T) {
	mapping := WorkloadMapping{Group: "a.example", Kind: "App", Replicas: "spec.size", Template: "spec.pod"}
	for spec, want := range map[string]string{
		"{size: 3, pod: {spec: {nodeName: n1}}}": "3 n1 at spec.pod.spec []",
		"{size: 3, pod: {nodeName: n1}}":         "3 n1 at spec.pod []",
		"{size: $N, pod: {nodeName: n1}}":        "0 n1 at spec.pod [spec.size]",
		"{size: 3}":                              "App default/a (undecoded), skipped",
	} {
		text := "{apiVersion: a.example/v1, kind: App, metadata: {name: a}, spec: " + spec + "}"
		result := Read("f.yaml", []byte(text), Options{Workloads: []WorkloadMapping{mapping}})
		object := result.Objects[0]
		got := describe(result)
		if workload, ok := object.Value.(*CustomWorkload); ok {
			set := workload.Sets[0]
			replicas := int32(0)
			if set.Replicas != nil {
				replicas = *set.Replicas
			}
			got = fmt.Sprintf(
				"%d %s at %s %v",
				replicas,
				set.Template.Spec.NodeName,
				set.Fields.PodSpec,
				object.Unchecked,
			)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
