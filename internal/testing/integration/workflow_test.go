package integration

import (
	"path/filepath"
	"strings"
	"testing"
)

const exampleWorkflow = ".github/examples/schedlint.yml"

func TestActionlintPassesTheWorkflows(t *testing.T) {
	need(t, "actionlint", "git")
	workflows, err := filepath.Glob(filepath.Join(root, ".github/*/*.yml"))
	if err != nil || len(workflows) < 3 {
		t.Fatalf("found %v: %v", workflows, err)
	}
	// actionlint checks inputs and outputs only against a local Action.
	files := map[string]string{"action.yml": read(t, root, "action.yml")}
	for _, path := range workflows {
		withLocalAction := strings.ReplaceAll(read(t, path), "schedlint/schedlint@main", "./")
		files[".github/workflows/"+filepath.Base(path)] = withLocalAction
	}
	run(t, committed(t, newFolder(t, files)), nil, "actionlint").want(t, 0)
}

func TestDocsShowTheExampleAndTheWholeAction(t *testing.T) {
	page := read(t, root, "docs/ci.md")
	wantText(t, page, "```yaml\n"+read(t, root, exampleWorkflow)+"```")
	definition := decode[action](t, read(t, root, "action.yml"))
	for name := range definition.Inputs {
		wantText(t, page, "| `"+name+"` |")
	}
	for name := range definition.Outputs {
		wantText(t, page, "| `"+name+"` |")
	}
}

type gitLabJob struct {
	Script    []string
	Artifacts struct {
		Paths   []string
		Reports struct{ Codequality, Junit string }
	}
}

func TestTheDocumentedGitLabJobWritesItsReports(t *testing.T) {
	need(t, "sh")
	_, snippet, _ := strings.Cut(read(t, root, "docs/ci.md"), "```yaml\nschedlint:\n")
	snippet, _, _ = strings.Cut(snippet, "```")
	job := decode[gitLabJob](t, snippet)
	project := newFolder(t, map[string]string{"web.yaml": onePerNode("5"), "clusters/prod.yaml": threeNodes})
	run(t, project, []string{onPath(filepath.Dir(schedlint(t)))}, "sh", "-c", job.Script[0]).want(t, 1)
	for _, name := range append(job.Artifacts.Paths, job.Artifacts.Reports.Codequality, job.Artifacts.Reports.Junit) {
		wantText(t, read(t, project, name), "anti-affinity-exceeds-domains")
	}
}
