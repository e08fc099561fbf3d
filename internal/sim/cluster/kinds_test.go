package cluster_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

var update = flag.Bool("update", false, "rewrite what testdata/kinds expects")

// TestKinds reads pairs of files: some resources, and a summary of the pods and budgets that they make.
func TestKinds(t *testing.T) {
	paths, _ := filepath.Glob("testdata/kinds/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			got := summarize(fixture.Cluster(t, string(pair[0].Data), ""))
			if diff := cmp.Diff(string(pair[1].Data), got); diff != "" && !*update {
				t.Errorf("%s, %s (-want +got):\n%s", path, pair[0].Name, diff)
			}
			pair[1].Data = []byte(got)
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func summarize(c *cluster.Cluster) string {
	var summary strings.Builder
	for _, w := range c.Workloads {
		fmt.Fprintf(&summary, "%s: %s\n", strings.TrimSpace(w.Ref.Name+" "+w.Part), strings.Join(factsOf(c, w), "; "))
	}
	for _, budget := range c.Budgets {
		field, setting := budget.Setting()
		_, field = cluster.WrittenIn(budget.Object, field)
		fmt.Fprintf(&summary, "budget over %d: %s at %s\n", len(budget.Workloads), setting, field)
	}
	for _, skipped := range c.Skipped {
		if !strings.HasSuffix(skipped.Reason, "takes no room") {
			fmt.Fprintln(&summary, "skipped:", skipped.Reason)
		}
	}
	return summary.String()
}

func factsOf(c *cluster.Cluster, w *cluster.Workload) (facts []string) {
	add := func(applies bool, words ...any) {
		if applies {
			facts = append(facts, strings.TrimSpace(fmt.Sprintln(words...)))
		}
	}
	add(w.Sample == "", w.Replicas)
	add(w.Sample != "", "sample")
	add(w.Autoscaler != nil, "up to", w.MostReplicas())
	for _, amount := range w.Pod.Requests.Amounts() {
		add(
			amount.Value > 0 && amount.Name != corev1.ResourcePods,
			amount.Name,
			resources.Format(amount.Name, amount.Value),
		)
	}
	pod := w.Pod.Spec
	add(len(pod.NodeSelector) > 0 || podspec.RequiredNodeAffinity(pod) != nil, "on", nodeTermsText(pod))
	for _, toleration := range pod.Tolerations {
		add(toleration.TolerationSeconds == nil && !w.Pod.Daemon, "tolerates", toleration.Key)
	}
	for _, term := range w.Pod.Terms {
		add(term.Required && term.Anti, "apart by", term.Key())
		add(term.Required && !term.Anti, "together by", term.Key())
	}
	for _, mount := range c.Storage.Mounts(w, w.Pod, w.Ordinal(0)) {
		add(true, "claim", mount.Ref.Name)
	}
	add(w.Strategy.KeepsStable, "keeps stable")
	add(w.Quorum() != "", "quorum", w.Quorum())
	if w.Gang != nil {
		add(true, "gang of", w.Gang.Minimum)
	}
	for _, refusal := range w.Refusals {
		add(refusal.Doubtful, "perhaps refused:", refusal.Reason)
		add(!refusal.Doubtful, "refused:", refusal.Reason)
	}
	add(c.Assumptions[w.Ref] != "", "assumed")
	return facts
}

func nodeTermsText(pod *corev1.PodSpec) string {
	var terms []string
	for _, term := range podspec.NodeTerms(pod) {
		var requirements []string
		for _, r := range term {
			requirements = append(requirements, fmt.Sprint(r.Key, " ", r.Operator, " ", r.Values))
		}
		terms = append(terms, strings.Join(requirements, " and "))
	}
	return strings.Join(terms, " or ")
}
