package validate_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/validate"
)

func object(apiVersion, kind, fields string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a}, " + fields + "}"
}

func jobOf(spec, container string) string {
	pod := "{restartPolicy: Never, containers: [{name: c, " + container + "}]}"
	return object("batch/v1", "Job", "spec: {template: {spec: "+pod+"}, "+spec+"}")
}

func jobWith(spec string) string { return jobOf(spec, "image: c") }

func jobRunning(container string) string { return jobOf("", container) }

func podWith(spec string) string { return podOf(spec, "image: c") }

func podOf(spec, container string) string {
	return object("v1", "Pod", "spec: {containers: [{name: c, "+container+"}], "+spec+"}")
}

func claimWith(spec string) string { return object("v1", "PersistentVolumeClaim", "spec: {"+spec+"}") }

func volumeWith(spec string) string { return object("v1", "PersistentVolume", "spec: {"+spec+"}") }

func classWith(fields string) string { return object("storage.k8s.io/v1", "StorageClass", fields) }

func affinityTo(key, value string) string {
	requirement := "{key: " + key + ", operator: In, values: [" + value + "]}"
	return "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [" + requirement + "]}]}}"
}

// edit matches <before|after> in the text of an object.
var edit = regexp.MustCompile(`<([^<|>]*)\|([^<|>]*)>`)

type updateCase struct {
	text string
	// want has each refused field, with ? after a warning, or else "skipped" or nothing.
	want                string
	version             kube.Version
	declared, inventory string
	isUnmounted         bool
	sync                manifest.Sync
}

func (c updateCase) verdict(t *testing.T) string {
	t.Helper()
	around := validate.Surroundings{
		Release:     kube.Release{Version: cmp.Or(c.version, kube.Default)},
		IsUnmounted: c.isUnmounted,
	}
	if c.declared != "" {
		around.Declared = []*manifest.Object{read(t, c.declared)}
	}
	if c.inventory != "" {
		around.Existing = []*manifest.Object{read(t, c.inventory)}
	}
	before := read(t, edit.ReplaceAllString(c.text, "$1"))
	after := read(t, edit.ReplaceAllString(c.text, "$2"))
	if len(before.Faults)+len(after.Faults) > 0 {
		t.Fatalf("%s has the faults %v and %v", c.text, before.Faults, after.Faults)
	}
	after.Sync = c.sync
	verdict := validate.Update(before, after, around)
	var got []string
	for _, refused := range verdict.Refused {
		field := refused.Field.String()
		if refused.Unless != "" {
			field += "?"
		}
		got = append(got, field)
	}
	if got == nil && verdict.Unchecked != nil {
		return "skipped"
	}
	return strings.Join(got, " ")
}

func checkUpdates(t *testing.T, cases []updateCase) {
	t.Helper()
	for _, c := range cases {
		if got := c.verdict(t); got != c.want {
			t.Errorf("got %q, want %q for %+v", got, c.want, c)
		}
	}
}

func TestUpdatesOfWorkloads(t *testing.T) {
	const (
		resized  = "image: c, resources: {requests: {cpu: <1|2>}}"
		onPolicy = "podFailurePolicy: {rules: [{action: <Ignore|%>, onPodConditions: [{type: A<|, status: 'True'>}]}]}"
	)
	history := object("apps/v1", "StatefulSet", "spec: {revisionHistoryLimit: <10|2>}")
	recreate := object("apps/v1", "Deployment", "spec: {strategy: {<|type: Recreate>}}")
	checkUpdates(t, []updateCase{
		{text: jobWith("<completions: 1|>"), want: "spec.completions"},
		{text: jobWith("<|completions: 1>")},
		{text: jobWith("<|parallelism: 3>")},
		{text: jobWith("<completions: 1, parallelism: 1|>")},
		{text: jobWith("<parallelism: 2|>"), want: "spec.completions"},
		{text: jobWith("completionMode: Indexed, completions: <2|3>, parallelism: 3")},
		{text: jobWith("completionMode: Indexed, completions: <2|3>, parallelism: 2"), want: "spec.completions"},
		{text: jobWith("completionMode: Indexed, completions: 3, parallelism: <1|2>")},
		{text: jobWith(strings.Replace(onPolicy, "%", "Ignore", 1))},
		{text: jobWith(strings.Replace(onPolicy, "%", "FailJob", 1)), want: "spec.podFailurePolicy"},
		{text: jobWith("<|managedBy: a.io/b>"), want: "spec.managedBy"},
		{text: jobWith("<|managedBy: a.io/b>"), version: 31},
		{text: jobWith("<|backoffLimit: 1, activeDeadlineSeconds: 5>")},
		{text: jobOf("ttlSecondsAfterFinished: 1", resized), want: "spec.template?"},
		{text: jobOf("suspend: true", resized), want: "spec.template"},
		{text: jobOf("suspend: true", resized), version: 36},
		{text: history, version: 32, want: "spec.revisionHistoryLimit"},
		{text: history, version: 33},
		{text: recreate},
		{text: recreate, sync: manifest.Sync{Tool: "Argo CD"}},
		{text: recreate, sync: manifest.Sync{Tool: "Argo CD", ServerSide: true}, want: "spec.strategy.type"},
	})
}

func TestUpdatesOfPods(t *testing.T) {
	const (
		gated   = "schedulingGates: [{name: a}], "
		limited = "image: c, <|resources: {limits: {cpu: 1}}>"
	)
	limitRange := object("v1", "LimitRange", "spec: {limits: [{type: Container, default: {cpu: 1}}]}")
	checkUpdates(t, []updateCase{
		{text: podWith("tolerations: [{key: a}<|, {key: b}>]")},
		{text: podWith("tolerations: [{key: a}<, {key: b}|>]"), want: "spec.tolerations"},
		{text: podWith("tolerations: [{key: a, value: <b|c>}]"), want: "spec.tolerations"},
		{text: podWith("tolerations: [{key: a, effect: NoExecute, tolerationSeconds: <1|2>}]")},
		{text: podWith("tolerations: [<{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}|>]")},
		{text: podWith("activeDeadlineSeconds: <2|1>")},
		{text: podWith("activeDeadlineSeconds: <1|2>"), want: "spec.activeDeadlineSeconds"},
		{text: podWith("schedulingGates: [<{name: a}|>]")},
		{text: podWith("schedulingGates: [<|{name: a}>]"), want: "spec.schedulingGates"},
		{text: podWith("<|nodeSelector: {a: b}>"), want: "spec"},
		{text: podWith(gated + "<|nodeSelector: {a: b}>")},
		{text: podWith(gated + "nodeSelector: {a: <b|c>}"), want: "spec.nodeSelector"},
		{text: podWith(gated + "<|hostNetwork: true>"), want: "spec"},
		{text: podWith("<|serviceAccountName: default, enableServiceLinks: true, priority: 0>")},
		{text: podWith("<|nodeName: a>"), want: "skipped"},
		{text: podOf("", "image: 'c:<latest|1>'")},
		{text: podOf("", "image: 'c:1'<|, imagePullPolicy: IfNotPresent>")},
		{text: podOf("", "image: c, resources: {limits: {cpu: 1}<|, requests: {cpu: 1}>}")},
		{text: podOf("", limited), want: "spec"},
		{text: podOf("", limited), declared: limitRange},
	})
}

func TestUpdatesOfStorage(t *testing.T) {
	const (
		size  = "spec.resources.requests.storage"
		class = "spec.storageClassName"
		zone  = "topology.kubernetes.io/zone"
		beta  = "failure-domain.beta.kubernetes.io/zone"
		waits = "volumeBindingMode: WaitForFirstConsumer"
	)
	grown := claimWith("storageClassName: a, resources: {requests: {storage: <1Gi|3Gi>}}")
	shrunk := claimWith("resources: {requests: {storage: <3Gi|2Gi>}}")
	withStatus := func(status string) string { return object("v1", "PersistentVolumeClaim", "status: {"+status+"}") }
	isDefault := "name: a, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}"
	defaultClass := strings.Replace(classWith(""), "name: a", isDefault, 1)
	checkUpdates(t, []updateCase{
		{text: grown, want: "skipped"},
		{text: grown, declared: classWith("allowVolumeExpansion: true")},
		{text: grown, declared: classWith(""), want: size},
		{text: grown, inventory: classWith(""), want: "skipped"},
		{text: grown, inventory: classWith("allowVolumeExpansion: false"), want: size},
		{text: grown, inventory: classWith(waits), isUnmounted: true, want: size + "?"},
		{text: grown, inventory: withStatus("phase: Pending"), want: size},
		{text: shrunk, want: size},
		{text: shrunk, inventory: withStatus("capacity: {storage: 1Gi}")},
		{text: claimWith("<storageClassName: a|>"), want: class},
		{text: claimWith("<|storageClassName: a>"), want: "skipped"},
		{text: claimWith("<|storageClassName: a>"), declared: defaultClass},
		{text: claimWith("<|storageClassName: b>"), declared: defaultClass, want: class + "?"},
		{text: claimWith("<|volumeMode: Filesystem>")},
		{text: claimWith("<|volumeName: a>"), want: "skipped"},
		{text: claimWith("<|volumeMode: Block>"), want: "spec.volumeMode"},
		{text: claimWith("volumeName: <a|b>"), want: "spec.volumeName"},
		{text: claimWith("dataSource: {kind: PersistentVolumeClaim, name: <a|b>}"), want: "spec.dataSource"},
		{text: claimWith("<dataSource|dataSourceRef>: {kind: PersistentVolumeClaim, name: a}")},
		{text: volumeWith(affinityTo(zone, "<a|b>")), want: "spec.nodeAffinity"},
		{text: volumeWith("<|" + affinityTo(zone, "a") + ">")},
		{text: volumeWith(affinityTo("<"+beta+"|"+zone+">", "a"))},
		{text: volumeWith(affinityTo("<"+zone+"|"+beta+">", "a")), want: "spec.nodeAffinity"},
		{text: volumeWith("nfs: {server: <a|b>, path: /}"), want: "spec.nfs"},
		{text: volumeWith("hostPath: {path: /<|, type: ''>}, capacity: {storage: <1Gi|2Gi>}")},
		{text: volumeWith("csi: {driver: a<|, controllerExpandSecretRef: {name: a}>}")},
		{text: classWith("<|reclaimPolicy: Delete, allowVolumeExpansion: true>")},
		{text: classWith("parameters: {a: <b|c>, d: '${D}'}"), want: "parameters"},
	})
}

func TestAPlaceholderHidesOnlyWhatItCouldUndo(t *testing.T) {
	const template = "spec.template"
	checkUpdates(t, []updateCase{
		{text: jobRunning("image: 'c:<1|2>', args: [$HOME]"), want: template},
		{text: jobRunning("image: 'c:${TAG}', args: [<a|b>]"), want: template},
		{text: jobRunning("image: '${REGISTRY}/c:<1|2>'"), want: template},
		{text: jobRunning("image: '<c:1|d:${TAG}>'"), want: template},
		{text: jobRunning("image: c, args: ['$A <x|y> $B']"), want: template},
		{text: jobRunning("image: c, args: ['run<| $FLAGS>']"), want: template},
		{text: jobRunning("image: c, args: [$A<|, $B>]"), want: template},
		{text: jobRunning("image: c, args: ['echo <$A|$B>']"), want: template + "?"},
		{text: jobRunning("image: c, args: ['echo <a|${A}>']"), want: "skipped"},
		{text: jobRunning("image: 'c:<1|${TAG}>'"), want: "skipped"},
		{text: jobRunning("image: '${IMAGE}'<|, imagePullPolicy: IfNotPresent>"), want: "skipped"},
		{text: jobRunning("image: c, resources: {limits: {cpu: <1|'${N}m'>}}"), want: "skipped"},
		{text: jobRunning("image: c, resources: {limits: {cpu: '<${A}|${B}>'}}"), want: "skipped"},
		{text: jobRunning("image: c, resources: <{limits: {cpu: 1}}|'${RESOURCES}'>"), want: "skipped"},
		{text: jobRunning("image: c, resources: {limits: {<cpu|'${NAME}'>: 1}}"), want: "skipped"},
		{text: jobOf("<|backoffLimit: 1>", "image: 'c:${TAG}', args: [$HOME]")},
	})
}
