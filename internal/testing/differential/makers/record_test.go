//go:build differential

package makers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// TestRecordMakers plays each case of testdata with the real controllers, and rewrites its pods.
func TestRecordMakers(t *testing.T) {
	for _, operator := range controlplane.Operators {
		if _, err := exec.LookPath(operator.Program); err != nil {
			t.Skip(err)
		}
	}
	for _, c := range readMakerCases(t) {
		t.Run(filepath.Base(c.path), func(t *testing.T) {
			pods, err := yaml.Marshal(playMakerCase(t, c))
			if err != nil {
				t.Fatal(err)
			}
			c.Files[2].Data = pods
			if err := os.WriteFile(c.path, txtar.Format(c.Archive), 0o644); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// playMakerCase starts a control plane of its own, since nothing here collects the garbage of a custom resource.
func playMakerCase(t *testing.T, c makerCase) []corev1.Pod {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	plane, err := controlplane.Start(t.Context())
	must(err)
	t.Cleanup(func() { must(plane.Stop()) })
	for _, node := range fixture.Cluster(t, "", c.nodes()).Nodes {
		must(plane.Create(t.Context(), node.Node))
	}
	for _, operator := range controlplane.Operators {
		if strings.Contains(c.manifests(), "apiVersion: "+operator.Group) {
			must(plane.StartOperator(t.Context(), operator))
		}
	}
	// One at a time, so that a queue admits them in their order.
	for document := range strings.SplitSeq(c.manifests(), "\n---\n") {
		must(plane.Apply(t.Context(), document))
		time.Sleep(time.Second)
	}
	const quiet = 10 * time.Second
	var pods, before []corev1.Pod
	for isFirst := true; isFirst || !reflect.DeepEqual(pods, before); isFirst = false {
		before = pods
		time.Sleep(quiet)
		list, err := plane.Client.CoreV1().Pods(metav1.NamespaceDefault).List(t.Context(), metav1.ListOptions{})
		must(err)
		pods = nil
		for _, pod := range list.Items {
			pods = append(pods, whatSchedulerReads(pod))
		}
	}
	return pods
}

func whatSchedulerReads(pod corev1.Pod) corev1.Pod {
	sizesOf := func(containers []corev1.Container) (sizes []corev1.Container) {
		for _, container := range containers {
			sizes = append(sizes, corev1.Container{
				Name:          container.Name,
				Resources:     corev1.ResourceRequirements{Requests: container.Resources.Requests},
				RestartPolicy: container.RestartPolicy,
			})
		}
		return sizes
	}
	isDeliberate := func(toleration corev1.Toleration) bool { return toleration.TolerationSeconds == nil }
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Labels: pod.Labels},
		Spec: corev1.PodSpec{
			NodeName:       pod.Spec.NodeName,
			NodeSelector:   pod.Spec.NodeSelector,
			Affinity:       pod.Spec.Affinity,
			Tolerations:    lists.Filter(pod.Spec.Tolerations, isDeliberate),
			Containers:     sizesOf(pod.Spec.Containers),
			InitContainers: sizesOf(pod.Spec.InitContainers),
		},
	}
}
