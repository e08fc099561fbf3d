//go:build differential

package differential_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
	"github.com/schedlint/schedlint/internal/testing/differential/generate"
	"github.com/schedlint/schedlint/internal/testing/differential/play"
)

// TestDiagnose pipes kubectl into the program once each case has been played. Just the
// workloads that the real scheduler leaves Pending must draw an error, which means that
// the simulator finds no node for them either. An unbound claim is only a warning.
func TestDiagnose(t *testing.T) {
	program := filepath.Join(t.TempDir(), "schedlint")
	if output, err := exec.Command(
		"go",
		"build",
		"-o",
		program,
		"../../../cmd/schedlint",
	).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	plane, err := controlplane.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = plane.Stop() })
	stuck, remedied := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*caseCount; seed++ {
		c, err := generate.Case(seed)
		if err == nil {
			err = play.Record(t.Context(), plane, c, *quiet)
		}
		if err != nil {
			t.Fatal(err)
		}
		kinds := "nodes,pods,pdb,priorityclasses,pv,pvc,storageclasses" + []string{"", ",deployments,replicasets,statefulsets,daemonsets,jobs"}[seed%2]
		dump, err := exec.Command(
			"kubectl",
			"--kubeconfig",
			plane.Kubeconfig(),
			"--cache-dir",
			t.TempDir(),
			"get",
			kinds,
			"-A",
			"-o",
			"yaml",
		).Output()
		if err != nil {
			t.Fatal(err)
		}
		diagnose := exec.Command(program, "diagnose", "--format", "json", "--min-severity", "note")
		diagnose.Stdin = bytes.NewReader(dump)
		output, _ := diagnose.Output()
		var report struct{ Findings []finding.Finding }
		if err := json.Unmarshal(output, &report); err != nil || diagnose.ProcessState.ExitCode() > 1 {
			t.Errorf("%s: exit status %d, %v: %s", c.Name, diagnose.ProcessState.ExitCode(), err, output)
		}
		told := map[string]finding.Finding{}
		for _, f := range report.Findings {
			if f.Severity == finding.Error || strings.Contains(f.Message, "is not bound") {
				told[keyOf(f.Object)] = f
			}
		}
		for key, pods := range c.Recording.Outcomes[0].Workloads {
			f, found := told[key]
			if found != (pods.Pending > 0) || f.Size != pods.Pending {
				t.Errorf(
					"%s: %s has %d Pending pods, and draws %q in\n%s",
					c.Name,
					key,
					pods.Pending,
					f.Message,
					output,
				)
			} else if found {
				t.Logf("%s: %s; fix: %s", c.Name, f.Message, f.Remedy)
				stuck, remedied = stuck+1, remedied+bytes.Count([]byte(f.Remedy), []byte("verified"))
			}
		}
	}
	t.Logf("%d workloads were Pending; %d got a verified remedy", stuck, remedied)
}
