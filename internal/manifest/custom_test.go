package manifest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestRollout(t *testing.T) {
	for strategy, want := range map[string]string{
		"{canary: {}}": "25% 25% at spec.strategy.canary",
		"{canary: {maxSurge: 1, maxUnavailable: 0, steps: [{setWeight: 20}]}}": "1 0 at spec.strategy.canary",
		"{canary: {trafficRouting: {nginx: {}}}}":                              "100% 0 at ",
		"{blueGreen: {activeService: a}}":                                      "100% 0 at ",
	} {
		rollout := readOne(t, webWith("apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout")+"  strategy: "+strategy).Value.(*CustomWorkload).Sets[0]
		rolling := rollout.Strategy.RollingUpdate
		if got := fmt.Sprint(
			rolling.MaxSurge,
			" ",
			rolling.MaxUnavailable,
			" at ",
			rollout.Fields.Rolling,
		); got != want || *rollout.Replicas != 5 ||
			rollout.Template.Labels["app"] != "web" {
			t.Errorf("%s: got %s, want %s", strategy, got, want)
		}
	}
	borrowed := readOne(t, "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {workloadRef: {kind: Deployment, name: web}}}").Value.(*CustomWorkload).Sets[0]
	if borrowed.Lender.Name != "web" || borrowed.Strategy != nil {
		t.Errorf("got %+v", borrowed)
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
	workload := object.Value.(*CustomWorkload).Sets[2]
	spec := workload.Template.Spec
	labels := workload.Template.Labels
	requests := spec.Containers[0].Resources.Requests
	got := fmt.Sprintln(
		*workload.Replicas,
		labels["team"],
		labels["prometheus"],
		labels["app.kubernetes.io/name"],
		spec.NodeSelector,
		len(
			spec.Containers,
		),
		requests.Cpu(),
		requests.Memory(),
		spec.Resources == nil,
		workload.Claims[0].Name,
		*workload.Claims[0].Spec.StorageClassName,
		object.Unchecked,
	)
	if want := "2 a main prometheus map[disk:ssd] 1 2 1Gi true prometheus-main-db fast []\n"; got != want ||
		!workload.Stateful ||
		labels["operator.prometheus.io/shard"] != "2" {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestAutoscalingResources(t *testing.T) {
	for text, want := range map[string]metav1.Object{
		"{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {scaleTargetRef: {name: web}}}": &ScaledObject{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default"}, TargetKind: "Deployment", TargetName: "web", MaxReplicas: 100,
		},
		`{apiVersion: karpenter.sh/v1, kind: NodePool, spec: {limits: {cpu: 8}, template: {metadata: {labels: {a: b}},
		  spec: {taints: [{key: c, effect: NoSchedule}], requirements: [{key: d, operator: Exists, minValues: 2}]}}}}`: &NodePool{
			NodeLabels: map[string]string{"a": "b"}, Taints: []corev1.Taint{{Key: "c", Effect: "NoSchedule"}},
			Requirements: []corev1.NodeSelectorRequirement{{Key: "d", Operator: "Exists"}}, Limits: corev1.ResourceList{"cpu": resource.MustParse("8")}, Consolidates: true,
		},
	} {
		if diff := cmp.Diff(want, readOne(t, text).Value); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestMappedWorkloads(t *testing.T) {
	options := Options{
		Workloads: []WorkloadMapping{{Group: "a.example", Kind: "App", Replicas: "spec.size", Template: "spec.pod"}},
	}
	for spec, want := range map[string]string{
		"{size: 3, pod: {spec: {nodeName: n1}}}": "3 n1 at spec.pod.spec []",
		"{size: 3, pod: {nodeName: n1}}":         "3 n1 at spec.pod []",
		"{size: $N, pod: {nodeName: n1}}":        "0 n1 at spec.pod [spec.size]",
		"{size: 3}":                              "App default/a (undecoded), skipped",
	} {
		result := Read(
			"f.yaml",
			[]byte("{apiVersion: a.example/v1, kind: App, metadata: {name: a}, spec: "+spec+"}"),
			options,
		)
		got := describe(result)
		if custom, ok := result.Objects[0].Value.(*CustomWorkload); ok {
			workload := custom.Sets[0]
			replicas := int32(0)
			if workload.Replicas != nil {
				replicas = *workload.Replicas
			}
			got = fmt.Sprint(
				replicas,
				" ",
				workload.Template.Spec.NodeName,
				" at ",
				workload.Fields.PodSpec,
				" ",
				result.Objects[0].Unchecked,
			)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
