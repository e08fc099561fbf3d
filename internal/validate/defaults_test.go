package validate_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/validate"
)

func container(fields string) string { return "containers: [{name: c, " + fields + "}]" }

func volume(fields string) string { return "volumes: [{name: v, " + fields + "}]" }

func sameTemplate(t *testing.T, specs [2]string) bool {
	t.Helper()
	var templates [2]corev1.PodTemplateSpec
	for i, spec := range specs {
		if err := yaml.UnmarshalStrict([]byte("spec: {"+spec+"}"), &templates[i]); err != nil {
			t.Fatal(err)
		}
	}
	return validate.SameTemplate(&templates[0], &templates[1])
}

func TestWritingOutADefaultIsNoChange(t *testing.T) {
	const thresholds = "timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3"
	digest := "@sha256:" + strings.Repeat("0", 64)
	for _, specs := range [][2]string{
		{"", "dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler"},
		{"", "securityContext: {}, terminationGracePeriodSeconds: 30, tolerations: [], nodeSelector: {}"},
		{"serviceAccount: a", "serviceAccountName: a"},
		{container("image: a"), container("image: a, imagePullPolicy: Always")},
		{container("image: 'r:5000/a'"), container("image: 'r:5000/a', imagePullPolicy: Always")},
		{container("image: a" + digest), container("imagePullPolicy: IfNotPresent, image: a" + digest)},
		{container("image: a:latest" + digest), container("imagePullPolicy: Always, image: a:latest" + digest)},
		{container("ports: [{containerPort: 1}]"), container("ports: [{containerPort: 1, protocol: TCP}]")},
		{container("resources: {limits: {cpu: 0.0001}}"), container("resources: {limits: {cpu: 1m}, requests: {}}")},
		{
			container("livenessProbe: {httpGet: {port: 1}}"),
			container("livenessProbe: {httpGet: {port: 1, path: /, scheme: HTTP}, " + thresholds + "}"),
		},
		{container("startupProbe: {grpc: {port: 1}}"), container("startupProbe: {grpc: {port: 1, service: ''}}")},
		{
			container("lifecycle: {preStop: {httpGet: {port: 1}}}"),
			container("lifecycle: {preStop: {httpGet: {port: 1, scheme: HTTP}}}"),
		},
		{
			container("env: [{name: a, valueFrom: {fieldRef: {fieldPath: b}}}]"),
			container("env: [{name: a, valueFrom: {fieldRef: {fieldPath: b, apiVersion: v1}}}]"),
		},
		{volume(""), volume("emptyDir: {}")},
		{volume("secret: {}"), volume("secret: {defaultMode: 420}")},
		{volume("configMap: {}"), volume("configMap: {defaultMode: 0644}")},
		{volume("hostPath: {path: /}"), volume("hostPath: {path: /, type: ''}")},
		{
			volume("projected: {sources: [{serviceAccountToken: {}}]}"),
			volume("projected: {defaultMode: 420, sources: [{serviceAccountToken: {expirationSeconds: 3600}}]}"),
		},
		{
			volume("ephemeral: {volumeClaimTemplate: {spec: {}}}"),
			volume("ephemeral: {volumeClaimTemplate: {spec: {volumeMode: Filesystem}}}"),
		},
	} {
		if !sameTemplate(t, specs) || !sameTemplate(t, [2]string{specs[1], specs[0]}) {
			t.Errorf("these count as different: %q", specs)
		}
	}
}

func TestWhatIsNoDefaultIsAChange(t *testing.T) {
	for _, specs := range [][2]string{
		{"", "terminationGracePeriodSeconds: 0"},
		{"", "serviceAccountName: default"},
		{"", "enableServiceLinks: true"},
		{"", "affinity: {}"},
		{"serviceAccountName: a", "serviceAccountName: b"},
		{container(""), container("securityContext: {}")},
		{container("image: 'a:1'"), container("image: 'a:1', imagePullPolicy: Always")},
		{container("resources: {limits: {cpu: 1}}"), container("resources: {limits: {cpu: 1}, requests: {cpu: 1}}")},
		{volume("secret: {}"), volume("secret: {defaultMode: 256}")},
	} {
		if sameTemplate(t, specs) {
			t.Errorf("these count as the same: %q", specs)
		}
	}
}
