package validate_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/validate"
)

// deployment returns a sound Deployment whose pod spec also has these fields.
func deployment(fields string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, " +
		"spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, " +
		"spec: {containers: [{name: c, image: c}], " + fields + "}}}}"
}

const (
	sidecar      = "initContainers: [{name: i, image: c, restartPolicy: Always}]"
	podResources = "resources: {requests: {cpu: 1}}"
	affinityKeys = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: a, labelSelector: {}, matchLabelKeys: [app]}]}}"
)

func TestVersions(t *testing.T) {
	const scaleToZero = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a},
  spec: {minReplicas: 0, maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a},
  metrics: [{type: External, external: {target: {type: Value, value: 1}}}]}}`
	// Each letter stands for a version, from 1.28 on: r is refused, d dropped, and k kept.
	for text, want := range map[string]string{
		deployment(sidecar):               "dkkkkkkkkkk",
		deployment(affinityKeys):          "rddkkkkkkkk",
		deployment(podResources):          "rrrrddkkkkk",
		deployment("schedulingGroup: {}"): "rrrrrrrdddd",
		deployment(`tolerations: [{key: a, operator: Gt, value: "1"}]`): "rrrrrrrrrrr",
		scaleToZero: "rrrrrrrrrkk",
	} {
		got := ""
		for version := kube.Oldest; version <= kube.Newest; version++ {
			faults := validate.Object(read(t, text), kube.Release{Version: version})
			switch {
			case len(faults) == 0:
				got += "k"
			case len(faults) > 1 || faults[0].Kind != manifest.TooNew:
				t.Errorf("%s: got %+v", version, faults)
			case faults[0].Tolerated:
				got += "d"
			default:
				got += "r"
			}
		}
		if got != want {
			t.Errorf("got %s, want %s for %s", got, want, text)
		}
	}
}

func TestWithoutDropped(t *testing.T) {
	podSpec := func(fields string) *corev1.PodSpec {
		return &read(t, deployment(fields)).Value.(*appsv1.Deployment).Spec.Template.Spec
	}
	all := sidecar + ", " + podResources + ", " + affinityKeys
	spec := podSpec(all)
	if validate.WithoutDropped(spec, kube.Release{Version: 34}) != spec {
		t.Error("1.34 drops nothing, but the spec was copied")
	}
	kept := all
	for _, dropped := range []string{", restartPolicy: Always", podResources + ", ", ", matchLabelKeys: [app]"} {
		kept = strings.Replace(kept, dropped, "", 1)
	}
	got := validate.WithoutDropped(spec, kube.Release{Version: 28})
	if diff := cmp.Diff(podSpec(kept), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(podSpec(all), spec); diff != "" {
		t.Errorf("the spec was changed:\n%s", diff)
	}
}

func TestNoFalseErrors(t *testing.T) {
	for name, text := range map[string]string{
		"placeholder labels":   strings.ReplaceAll(deployment(""), "web", "${APP}"),
		"placeholder selector": strings.Replace(deployment(""), "{app: web}", "{app: ${APP}}", 1),
		"placeholder operator": deployment("tolerations: [{operator: ${OP}, effect: ${EFFECT}, tolerationSeconds: 1}]"),
		"placeholder spec":     "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: ${SPEC}}",

		"placeholder names": deployment(`serviceAccountName: "{{ name }}",
  initContainers: [{name: $NAME, image: $IMAGE, ports: [{containerPort: ${PORT}}]}]`),

		"placeholder limit": deployment(`initContainers: [{name: i, image: c,
  resources: {requests: {a.example/b: 1}, limits: {a.example/b: ${N}}}}]`),

		"placeholder spread": deployment(`topologySpreadConstraints: [
  {maxSkew: $N, topologyKey: $A, whenUnsatisfiable: DoNotSchedule},
  {maxSkew: 1, topologyKey: $B, whenUnsatisfiable: DoNotSchedule}]`),

		"dumped job": `{apiVersion: batch/v1, kind: Job, metadata: {name: a, uid: u}, status: {active: 1},
  spec: {selector: {matchLabels: {controller-uid: u}},
  template: {spec: {restartPolicy: Never, containers: [{name: c, image: c}]}}}}`,

		"dumped pod": `{apiVersion: v1, kind: Pod, metadata: {name: a, uid: u, labels: {app: a}},
  spec: {containers: [{name: c, image: c}], ephemeralContainers: [{name: e}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule,
  matchLabelKeys: [app], labelSelector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}]}}`,

		"replication controller": `{apiVersion: v1, kind: ReplicationController, metadata: {name: a},
  spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: c}]}}}}`,

		"operator's pods": `{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: a},
  spec: {containers: [{name: sidecar}]}}`,
	} {
		if faults := validate.Object(read(t, text), kube.Release{Version: kube.Default}); len(faults) > 0 {
			t.Errorf("%s: got %+v", name, faults)
		}
	}
}

func TestKindsThatWereNotRecorded(t *testing.T) {
	const (
		withoutTemplate = "{apiVersion: v1, kind: ReplicationController, metadata: {name: a}}"
		wrongSelector   = `{apiVersion: v1, kind: ReplicationController, metadata: {name: a},
  spec: {selector: {a: c}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: c}]}}}}`
		wrongToleration = `{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: a},
  spec: {tolerations: [{operator: exists}]}}`
	)
	for text, want := range map[string]string{
		withoutTemplate: "refused",
		wrongSelector:   "refused",
		wrongToleration: "no-pods",
	} {
		faults := validate.Object(read(t, text), kube.Release{Version: kube.Default})
		if len(faults) != 1 || verdict(faults) != want {
			t.Errorf("got %+v, want %s for %s", faults, want, text)
		}
	}
}

// FuzzObject takes any bytes through reading, validating and locating.
func FuzzObject(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/recorded.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		template, cases, _ := strings.Cut(string(file.Data), "\n")
		for line := range strings.Lines(cases) {
			if _, fields, _ := strings.Cut(line, " "); line[0] != '\t' {
				f.Add([]byte(strings.Replace(template, "@", fields, 1)))
			}
		}
	}
	const list = "kind: List\napiVersion: v1\nitems:\n# schedlint:ignore a-b c\n- {apiVersion: v1, kind: Pod}\n- "
	f.Add([]byte(list + deployment("priority: ${P:=1}")))
	f.Fuzz(func(t *testing.T, data []byte) {
		release := kube.Release{Version: kube.Oldest + kube.Version(len(data)%10)}
		for _, object := range manifest.Read("f.yaml", data, manifest.Options{}).Objects {
			object.Digest()
			for _, fault := range validate.Object(object, release) {
				at, _ := object.Origin.Locate(fault.Field)
				if at.Line < 1 || fault.Message == "" || fault.Remedy == "" {
					t.Errorf("%+v is at %+v", fault, at)
				}
			}
		}
	})
}
