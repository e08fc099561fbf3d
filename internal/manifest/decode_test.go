package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	sigsyaml "sigs.k8s.io/yaml"
)

func TestDecodesAsTheJSONRoundTripDoes(t *testing.T) {
	text := webWith("      containers:", `      hostNetwork: on
      priority: 1e3
      tolerations:
      affinity: {nodeAffinity: null, podAffinity: {}}
      volumes: [{name: a, configMap: {name: b, defaultMode: 0644}}]
      initContainers:
        - name: init
          resources: {limits: {cpu: 0.1, memory: 64e6}}
          readinessProbe: {httpGet: {port: http}, tcpSocket: {port: 80}}
      containers:`, "  name: web\nspec", "  name: web\n  namespace: a\n  creationTimestamp: 2020-01-02T03:04:05Z\nspec")
	var want appsv1.Deployment
	if err := sigsyaml.UnmarshalStrict([]byte(text), &want); err != nil {
		t.Fatal(err)
	}
	object := readOne(t, text)
	if diff := cmp.Diff(&want, object.Value); diff != "" || len(object.Faults) > 0 {
		t.Errorf("faults %v (-want +got):\n%s", object.Faults, diff)
	}
}

func TestUnknownFields(t *testing.T) {
	for _, test := range []struct {
		old, written, meant string
		tolerated           bool
	}{
		{"  replicas:", "  replica:", "spec.replicas", false},
		{"  replicas: 5", "  nodeSelector: {a: b}", "spec.template.spec.nodeSelector", false},
		{"      containers:", "      resource_claims: []\n      containers:", "spec.template.spec.resourceClaims", false},
		{"  replicas: 5", "  nodeselector: {a: b}", "", false},
		{"  replicas: 5", "  x-replicas-note: a", "", false},
		{"matchLabels: {app: web}", "name: web", "spec.selector.matchLabels.name", false},
		{"      containers:", "      quantumPlacement: true\n      containers:", "", true},
	} {
		faults := readOne(t, webWith(test.old, test.written)).Faults
		if len(faults) != 1 || faults[0].Kind != UnknownField {
			t.Errorf("%s: got %+v, want one unknown field", test.written, faults)
		} else if faults[0].Meant.String() != test.meant || faults[0].Tolerated != test.tolerated {
			t.Errorf("%s: got %+v", test.written, faults[0])
		}
	}
}

const webResources = "resources:\n            requests: {cpu: 100m}"

func TestOurLimitIsNotBlamedOnTheServer(t *testing.T) {
	text := webWith(webResources, "args: ["+strings.Repeat("a,", 100_001)+"]")
	got := Read("web.yaml", []byte(text), Options{})
	if len(got.Problems) != 1 || !strings.Contains(got.Problems[0].Message, "more than schedlint's limit") {
		t.Errorf("got %d problems, and none about the limit", len(got.Problems))
	}
}

func TestWrongTypes(t *testing.T) {
	for written, want := range map[string]string{
		"resources: {requests: {cpu: 1e999999999}}": "must be a quantity",
		"resources: {requests: {memory: 2 GB}}":     "write 2Gi",
		"env: [{name: PIN, value: 123456}]":         "value is a number, but must be a string put the value in quotes",
		"stdin: 'true'":                             "remove the quotes",
	} {
		faults := readOne(t, webWith(webResources, written)).Faults
		if len(faults) != 1 || !strings.Contains(faults[0].Message+" "+faults[0].Remedy, want) {
			t.Errorf("%.80s: got %+v, want %q", written, faults, want)
		}
	}
}

func TestStatusAndLenientKindsHaveNoFaults(t *testing.T) {
	for _, text := range []string{
		web + "status: {replicas: many, newer: 1}\n",
		"{apiVersion: v1, kind: Service, spec: {newer: 1, ports: 3}}",
	} {
		if faults := readOne(t, text).Faults; len(faults) > 0 {
			t.Errorf("got %+v from\n%s", faults, text)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	const container = "spec.template.spec.containers[0]"
	for _, test := range []struct{ old, written, want string }{
		{"5", "${N:=3}", "3 web 100m []"},
		{"5", `"${N:-3}"`, "3 web 100m []"},
		{"5", "${N}", "<nil> web 100m [spec.replicas]"},
		{"5", "$N", "<nil> web 100m [spec.replicas]"},
		{"5", "${N:=many}", "<nil> web 100m [spec.replicas]"},
		{"5", "${N:=${M:=2}}", "2 web 100m []"},
		{"100m", "${CPU:=1}00m", "5 web 100m []"},
		{"100m", "${CPU}", "5 web 0 [" + container + ".resources.requests.cpu]"},
		{"labels: {app: web}", "labels: {app: ${APP:=1}}", "5 1 100m []"},
		{"labels: {app: web}", `labels: {app: "{{ app }}"}`, "5  100m [spec.template.metadata.labels.app]"},
		{"labels: {app: web}", "labels: {app: web, app.kubernetes.io/version: $V}", "5 web 100m []"},
		{
			"{app: web}",
			"{app: web, version: $V}",
			"5 web 100m [spec.selector.matchLabels.version spec.template.metadata.labels.version]",
		},
		{"1.0", "${TAG}\n          ports: [{containerPort: $(PORT)}]", "5 web 100m []"},
	} {
		object := readOne(t, webWith(test.old, test.written))
		spec := object.Value.(*appsv1.Deployment).Spec
		replicas := "<nil>"
		if spec.Replicas != nil {
			replicas = fmt.Sprint(*spec.Replicas)
		}
		cpu := spec.Template.Spec.Containers[0].Resources.Requests.Cpu()
		got := fmt.Sprintf("%s %s %s %v", replicas, spec.Template.Labels["app"], cpu, object.Unchecked)
		if got != test.want || len(object.Faults) > 0 {
			t.Errorf("%s: got %s and %v, want %s", test.written, got, object.Faults, test.want)
		}
	}
}

// onlyRemedy gives the remedy of an object's one fault, or "" if it has none or several.
func onlyRemedy(object *Object) string {
	if len(object.Faults) != 1 {
		return ""
	}
	return object.Faults[0].Remedy
}

func TestOlderVersions(t *testing.T) {
	const rest = ", kind: HorizontalPodAutoscaler, spec: {maxReplicas: 4, targetCPUUtilizationPercentage: 50}}"
	for version, faults := range map[string]int{"autoscaling/v1": 0, "autoscaling/v2beta1": 1} {
		object := readOne(t, "{apiVersion: "+version+rest)
		if object.Value.(*autoscalingv2.HorizontalPodAutoscaler).Spec.MaxReplicas != 4 || len(object.Faults) != faults {
			t.Errorf("%s: got %+v", version, object)
		}
	}
	for _, version := range []string{"extensions/v1beta1", "v1", "app/v1"} {
		object := readOne(t, webWith("apps/v1", version))
		if object.Ref.Group != "apps" || onlyRemedy(object) != "use apiVersion: apps/v1" {
			t.Errorf("%s: got %+v", version, object)
		}
	}
}

func TestMisspeltKind(t *testing.T) {
	if object := readOne(t, webWith("Deployment", "deployment")); onlyRemedy(object) != "write kind: Deployment" {
		t.Errorf("got %+v", object.Faults)
	}
	if faults := readOne(t, "{apiVersion: v1, kind: PodTemplate}").Faults; len(faults) > 0 {
		t.Errorf("got %+v", faults)
	}
}

func TestLiveObjectsDropWhatIsPrivate(t *testing.T) {
	const text = `apiVersion: v1
kind: Pod
newer: 1
metadata:
  name: a
  annotations: {note: hunter2, kubernetes.io/config.mirror: x}
  managedFields: [{manager: hunter2}]
spec: {containers: [{name: c, args: [hunter2], env: [{name: A, value: hunter2}]}]}
status: {phase: Running, podIP: hunter2}
`
	object := Read("f.yaml", []byte(text), Options{Live: true}).Objects[0]
	pod := object.Value.(*corev1.Pod)
	if strings.Contains(pod.String(), "hunter2") {
		t.Errorf("something private is in %v", pod)
	}
	if len(pod.Annotations) != 1 || pod.Status.Phase != corev1.PodRunning {
		t.Errorf("the mirror annotation or the phase is missing from %v", pod)
	}
	if len(object.Faults) > 0 {
		t.Errorf("got the faults %+v", object.Faults)
	}
}
