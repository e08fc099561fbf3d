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
	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
	"github.com/schedlint/schedlint/internal/testing/differential/generate"
	"github.com/schedlint/schedlint/internal/testing/differential/play"
)

// TestDiagnose plays each case, and pipes what kubectl prints into schedlint diagnose. Exactly
// the workloads that the real scheduler leaves Pending must draw an error, which means that the
// simulator finds no node for them either. An unbound PersistentVolumeClaim is only a warning.
func TestDiagnose(t *testing.T) {
	program := buildSchedlint(t)
	plane, err := controlplane.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = plane.Stop() })
	var confirmed []finding.Finding
	for seed := *firstSeed; seed < *firstSeed+*caseCount; seed++ {
		c, err := generate.Case(seed)
		if err != nil {
			t.Fatal(err)
		}
		if err := play.Record(t.Context(), plane, c, *quiet); err != nil {
			t.Fatal(err)
		}
		withWorkloads := seed%2 == 1
		confirmed = append(confirmed, checkDiagnosis(t, program, c, dump(t, plane, withWorkloads))...)
	}
	remedied := 0
	for _, f := range confirmed {
		remedied += strings.Count(f.Remedy, "verified")
	}
	t.Logf("%d workloads were Pending; %d got a verified remedy", len(confirmed), remedied)
}

func buildSchedlint(t *testing.T) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "schedlint")
	build := exec.Command("go", "build", "-o", path, "../../../cmd/schedlint")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return path
}

func dump(t *testing.T, plane *controlplane.Plane, withWorkloads bool) []byte {
	t.Helper()
	kinds := "nodes,pods,pdb,priorityclasses,pv,pvc,storageclasses"
	if withWorkloads {
		kinds += ",deployments,replicasets,statefulsets,daemonsets,jobs"
	}
	arguments := []string{"--kubeconfig", plane.Kubeconfig(), "--cache-dir", t.TempDir()}
	arguments = append(arguments, "get", kinds, "-A", "-o", "yaml")
	output, err := exec.Command("kubectl", arguments...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// checkDiagnosis returns the findings that match the Pending pods of the case's first real run.
func checkDiagnosis(t *testing.T, program string, c *differential.Case, dump []byte) (confirmed []finding.Finding) {
	t.Helper()
	diagnose := exec.Command(program, "diagnose", "--format", "json", "--min-severity", "note")
	diagnose.Stdin = bytes.NewReader(dump)
	output, _ := diagnose.Output() // Findings make it exit with status 1.
	status := diagnose.ProcessState.ExitCode()
	var report struct{ Findings []finding.Finding }
	if err := json.Unmarshal(output, &report); err != nil || status > 1 {
		t.Errorf("%s: exit status %d, %v: %s", c.Name, status, err, output)
	}
	reported := map[string]finding.Finding{}
	for _, f := range report.Findings {
		if f.Severity == finding.Error || strings.Contains(f.Message, "is not bound") {
			reported[keyOf(f.Object)] = f
		}
	}
	for key, pods := range c.Recording.Outcomes[0].Workloads {
		f, isReported := reported[key]
		isPending := pods.Pending > 0
		if isReported != isPending || f.Size != pods.Pending {
			t.Errorf("%s: %s has %d Pending pods, and draws %q in\n%s", c.Name, key, pods.Pending, f.Message, output)
		} else if isReported {
			t.Logf("%s: %s; fix: %s", c.Name, f.Message, f.Remedy)
			confirmed = append(confirmed, f)
		}
	}
	return confirmed
}
