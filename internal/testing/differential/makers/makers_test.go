// Package makers_test holds the model of custom resources against the pods that their real controllers made.
package makers_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"

	corev1 "k8s.io/api/core/v1"

	podresource "k8s.io/component-helpers/resource"
)

// makerCase is a file of testdata: nodes, manifests, and the pods that real controllers made of those.
type makerCase struct {
	path string
	*txtar.Archive
}

func readMakerCases(t *testing.T) (cases []makerCase) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil || len(archive.Files) != 3 {
			t.Fatalf("%s needs nodes.yaml, manifests.yaml and pods.yaml: %v", path, err)
		}
		cases = append(cases, makerCase{path: path, Archive: archive})
	}
	return cases
}

func (c makerCase) nodes() string     { return string(c.Files[0].Data) }
func (c makerCase) manifests() string { return string(c.Files[1].Data) }

func (c makerCase) recordedPods(t *testing.T) (pods []corev1.Pod) {
	t.Helper()
	if err := yaml.Unmarshal(c.Files[2].Data, &pods); err != nil {
		t.Fatal(err)
	}
	return pods
}

// TestRecordedMakers holds the model of each kind against what its controller did.
func TestRecordedMakers(t *testing.T) {
	for _, c := range readMakerCases(t) {
		t.Run(filepath.Base(c.path), func(t *testing.T) {
			model := fixture.Cluster(t, c.manifests(), c.nodes())
			sim := scenario.Apply(model, scheduler.Options{})
			made := map[*cluster.Workload][]corev1.Pod{}
			for _, pod := range c.recordedPods(t) {
				w := makerOf(model, &pod)
				if w == nil {
					t.Fatalf("no set has the labels of pod %s", pod.Name)
				}
				made[w] = append(made[w], pod)
				compareSpecs(t, w, &pod)
			}
			// Which part of a resource gets the last room is left to chance.
			surplus := map[string]int{}
			for _, state := range sim.States {
				pods := made[state.Workload]
				running := lists.Filter(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" })
				surplus[state.Ref.Name] += state.Running() - len(running)
				// The other pods of a group that has a domain to itself are made only once its first has a node.
				awaitsFirst := len(running) == 0 && len(state.Pod.Terms) > 0
				if modelled := state.Running() + sim.Pending(state); modelled != len(pods) && !awaitsFirst {
					t.Errorf("%s %s: %d pods, and really %d", state.Ref, state.Part, modelled, len(pods))
				}
			}
			for name, count := range surplus {
				if count != 0 {
					t.Errorf("%s: %d more pods run than really did", name, count)
				}
			}
		})
	}
}

// makerOf picks the set that has the most labels, of those whose labels a pod has.
func makerOf(model *cluster.Cluster, pod *corev1.Pod) (maker *cluster.Workload) {
	most := 0
	for _, w := range model.Workloads {
		own := labels.Set{batchv1.JobNameLabel: w.Ref.Name}
		if w.Set != nil {
			own = w.Set.Labels
		}
		if own.AsSelector().Matches(labels.Set(pod.Labels)) && len(own) > most {
			maker = w
			most = len(own)
		}
	}
	return maker
}

func compareSpecs(t *testing.T, w *cluster.Workload, pod *corev1.Pod) {
	t.Helper()
	requests := resources.ListOf(podresource.PodRequests(pod, podresource.PodResourcesOptions{}))
	requests.Pods = 1
	if got, want := w.Pod.Requests.Amounts(), requests.Amounts(); !slices.Equal(got, want) {
		t.Errorf("%s: requests %v, and really %v", pod.Name, got, want)
	}
	// A controller ties the later pods of a group to their domain by a selector, where the model has an affinity.
	selector := maps.Clone(pod.Spec.NodeSelector)
	for _, term := range w.Pod.Terms {
		delete(selector, term.Key())
	}
	if !maps.Equal(w.Pod.Spec.NodeSelector, selector) {
		t.Errorf("%s: selects %v, and really %v", pod.Name, w.Pod.Spec.NodeSelector, selector)
	}
	if got, want := toleratedKeys(w.Pod.Spec), toleratedKeys(&pod.Spec); !slices.Equal(got, want) {
		t.Errorf("%s: tolerates %v, and really %v", pod.Name, got, want)
	}
}

func toleratedKeys(spec *corev1.PodSpec) (keys []string) {
	for _, toleration := range spec.Tolerations {
		if toleration.TolerationSeconds == nil {
			keys = append(keys, toleration.Key)
		}
	}
	slices.Sort(keys)
	return keys
}
