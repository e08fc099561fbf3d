package validate_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/validate"
)

// deployment returns a sound Deployment whose pod spec also has these fields.
func deployment(fields string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, " +
		"template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: c}], " + fields + "}}}}"
}

const (
	sidecar      = "initContainers: [{name: i, image: c, restartPolicy: Always}]"
	podResources = "resources: {requests: {cpu: 1}}"
	affinityKeys = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}, matchLabelKeys: [app]}]}}"
)

func TestVersions(t *testing.T) {
	const scaleToZero = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {minReplicas: 0, maxReplicas: 1,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, metrics: [{type: External, external: {target: {type: Value, value: 1}}}]}}`
	// One letter a release, from 1.28 on: refused, dropped, or kept.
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
			switch faults := validate.Object(read(t, text), kube.Release{Version: version}); {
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
	podSpec := func(fields string) *appsv1.Deployment { return read(t, deployment(fields)).Value.(*appsv1.Deployment) }
	all := sidecar + ", " + podResources + ", " + affinityKeys
	spec := &podSpec(all).Spec.Template.Spec
	if validate.WithoutDropped(spec, kube.Release{Version: 34}) != spec {
		t.Error("1.34 drops nothing, but the spec was copied")
	}
	want := podSpec(
		strings.NewReplacer(
			", restartPolicy: Always",
			"",
			podResources+", ",
			"",
			", matchLabelKeys: [app]",
			"",
		).Replace(
			all,
		),
	)
	if diff := cmp.Diff(
		&want.Spec.Template.Spec,
		validate.WithoutDropped(spec, kube.Release{Version: 28}),
	); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(&podSpec(all).Spec.Template.Spec, spec); diff != "" {
		t.Errorf("the spec was changed:\n%s", diff)
	}
}

func TestNoFalseErrors(t *testing.T) {
	for name, text := range map[string]string{
		"placeholder labels":   strings.ReplaceAll(deployment(""), "web", "${APP}"),
		"placeholder selector": strings.Replace(deployment(""), "{app: web}", "{app: ${APP}}", 1),
		"placeholder names":    deployment(`serviceAccountName: "{{ name }}", initContainers: [{name: $NAME, image: $IMAGE, ports: [{containerPort: ${PORT}}]}]`),
		"placeholder limit":    deployment("initContainers: [{name: i, image: c, resources: {requests: {a.example/b: 1}, limits: {a.example/b: ${N}}}}]"),
		"placeholder operator": deployment("tolerations: [{operator: ${OP}, effect: ${EFFECT}, tolerationSeconds: 1}]"),
		"placeholder spread":   deployment("topologySpreadConstraints: [{maxSkew: $N, topologyKey: $A, whenUnsatisfiable: DoNotSchedule}, {maxSkew: 1, topologyKey: $B, whenUnsatisfiable: DoNotSchedule}]"),
		"placeholder spec":     "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: ${SPEC}}",
		"dumped job": `{apiVersion: batch/v1, kind: Job, metadata: {name: a, uid: u}, status: {active: 1},
  spec: {selector: {matchLabels: {controller-uid: u}}, template: {spec: {restartPolicy: Never, containers: [{name: c, image: c}]}}}}`,
		"dumped pod": `{apiVersion: v1, kind: Pod, metadata: {name: a, uid: u, labels: {app: a}}, spec: {containers: [{name: c, image: c}],
  ephemeralContainers: [{name: e}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule,
  matchLabelKeys: [app], labelSelector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}]}}`,
		"replication controller": "{apiVersion: v1, kind: ReplicationController, metadata: {name: a}, spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: c}]}}}}",
		"operator's pods":        "{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: a}, spec: {containers: [{name: sidecar}]}}",
	} {
		if faults := validate.Object(read(t, text), kube.Release{Version: kube.Default}); len(faults) > 0 {
			t.Errorf("%s: got %+v", name, faults)
		}
	}
}

func TestKindsThatWereNotRecorded(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: ReplicationController, metadata: {name: a}}": "refused",
		"{apiVersion: v1, kind: ReplicationController, metadata: {name: a}, spec: {selector: {a: c}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: c}]}}}}": "refused",
		"{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: a}, spec: {tolerations: [{operator: exists}]}}":                                                        "no-pods",
	} {
		if faults := validate.Object(
			read(t, text),
			kube.Release{Version: kube.Default},
		); len(faults) != 1 ||
			verdict(faults) != want {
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
	f.Add(
		[]byte(
			"kind: List\napiVersion: v1\nitems:\n# schedlint:ignore a-b c\n- {apiVersion: v1, kind: Pod}\n- " + deployment(
				"priority: ${P:=1}",
			),
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, object := range manifest.Read("f.yaml", data, manifest.Options{}).Objects {
			object.Digest()
			for _, fault := range validate.Object(object, kube.Release{Version: kube.Oldest + kube.Version(len(data)%10)}) {
				if at, _ := object.Origin.Locate(
					fault.Field,
				); at.Line < 1 || fault.Message == "" ||
					fault.Remedy == "" {
					t.Errorf("%+v is at %+v", fault, at)
				}
			}
		}
	})
}
