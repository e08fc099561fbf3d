package integration

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestActionReportsEverywhereAndThenFails(t *testing.T) {
	// A shell that took these names for code would leave a fourth file in the workspace.
	const (
		folder    = `-my "app's" $(touch ran) *`
		inventory = "our nodes, `touch ran`.yaml"
	)
	workspace := newFolder(t, map[string]string{
		folder + "/web.yaml": onePerNode("5"),
		inventory:            threeNodes,
		"unnamed/bad.yaml":   "apiVersion: v1\nkind: [",
	})
	got := runAction(t, workspace, map[string]string{"paths": "\n  " + folder + "\r\n", "inventory": inventory})
	got.want(t, 1, "::error file="+folder+"/web.yaml,line=5,")
	got.wantOutputs(t, map[string]string{"errors": "1", "notes": "0", "exit-code": "1"})
	wantText(t, got.summary, "## schedlint: 1 error", "anti-affinity-exceeds-domains")
	wantText(t, read(t, got.outputs["sarif-file"]), `"uri": "-my%20%22app%27s%22`)
	if entries, _ := os.ReadDir(workspace); len(entries) != 3 {
		t.Errorf("the workspace now holds %v", entries)
	}
}

func TestActionPassesWithItsDefaults(t *testing.T) {
	got := runAction(t, newFolder(t, map[string]string{"web.yaml": onePerNode("1")}), nil)
	got.want(t, 0, "Checked 1 workload")
	got.wantOutputs(t, map[string]string{"errors": "0", "warnings": "0", "exit-code": "0"})
	wantText(t, read(t, got.outputs["sarif-file"]), `"results": []`)
}

func TestActionInputsTakeEffect(t *testing.T) {
	const config = "version: 1\nenvironments:\n" +
		"  prod:\n    nodes: nodes.yaml\n    sources: [{path: my chart, values: [six b.yaml]}]\n"
	workspace := newFolder(t, chart("my chart", "1"), map[string]string{
		"nodes.yaml":     threeNodes,
		`four, "a".yaml`: "replicas: 4\n",
		"six b.yaml":     "replicas: 6\n",
		"my config.yaml": config,
	})
	writeBaseline := []string{
		schedlint(t), "--nodes=nodes.yaml", "--values=six b.yaml", "--write-baseline=known faults.json", "my chart",
	}
	run(t, workspace, nil, writeBaseline...)
	onlyConfig := map[string]string{
		"paths":       "",
		"inventory":   "",
		"values":      "",
		"config":      "my config.yaml",
		"environment": "prod",
	}
	failing := map[string]string{
		"paths":     "my chart",
		"inventory": "nodes.yaml",
		"values":    "four, \"a\".yaml\nsix b.yaml",
	}
	for name, test := range map[string]struct {
		inputs map[string]string
		status int
		said   string
	}{
		"values":       {nil, 1, "3 of 6"},
		"baseline":     {map[string]string{"baseline": "known faults.json"}, 0, "in the baseline"},
		"kube-version": {map[string]string{"kube-version": "one"}, 2, "one"},
		"environment":  {onlyConfig, 1, "3 of 6"},
		"args":         {map[string]string{"args": "--set\nreplicas=7"}, 1, "4 of 7"},
		"fail-on":      {map[string]string{"fail-on": "sometimes"}, 2, "sometimes"},
	} {
		t.Run(name, func(t *testing.T) {
			inputs := maps.Clone(failing)
			maps.Copy(inputs, test.inputs)
			runAction(t, workspace, inputs).want(t, test.status, test.said)
		})
	}
}

func TestActionInASubfolderNamesFilesFromTheRoot(t *testing.T) {
	need(t, "git")
	workspace := newFolder(t, map[string]string{"k 8s/web.yaml": onePerNode("5"), "nodes.yaml": threeNodes})
	committed(t, workspace)
	if err := os.Symlink(schedlint(t), filepath.Join(workspace, "own binary")); err != nil {
		t.Fatal(err)
	}
	inputs := map[string]string{"working-directory": "k 8s", "inventory": "../nodes.yaml", "binary": "./own binary"}
	runAction(t, workspace, inputs).want(t, 1, "::error file=k 8s/web.yaml,")
}

func TestActionGetsTheHistoryOfThePullRequestsBase(t *testing.T) {
	need(t, "git")
	origin := committed(t, newFolder(t, map[string]string{"web.yaml": onePerNode("5"), "nodes.yaml": threeNodes}))
	git(t, origin, "branch", "release")
	for range 4 {
		git(t, origin, "commit", "--allow-empty", "-m", "Nothing")
	}
	workspace := t.TempDir()
	git(t, workspace, "clone", "--depth=1", "file://"+origin, ".")
	inputs := map[string]string{"inventory": "nodes.yaml", "base": "auto"}
	got := runAction(t, workspace, inputs, "GITHUB_BASE_REF=release")
	got.want(t, 0)
	wantText(t, got.summary, "Against origin/release: nothing new or worse")
	runAction(t, workspace, inputs).want(t, 1)
}

func TestActionInAMergeQueueComparesWithTheQueuesBase(t *testing.T) {
	need(t, "git")
	origin := committed(t, newFolder(t, map[string]string{"web.yaml": onePerNode("5"), "nodes.yaml": threeNodes}))
	base := strings.TrimSpace(run(t, origin, nil, "git", "rev-parse", "HEAD").output)
	git(t, origin, "commit", "--allow-empty", "-m", "Nothing")
	workspace := t.TempDir()
	git(t, workspace, "clone", "--depth=1", "file://"+origin, ".")
	event := newFolder(t, map[string]string{"event.json": `{"merge_group": {"base_sha": "` + base + `"}}`})
	got := runAction(t, workspace, map[string]string{"inventory": "nodes.yaml", "base": "auto"},
		"GITHUB_EVENT_NAME=merge_group", "GITHUB_EVENT_PATH="+filepath.Join(event, "event.json"))
	got.want(t, 0)
	wantText(t, got.summary, "nothing new or worse")
}

func TestActionStaysInTheWorkspaceUnlessToldOtherwise(t *testing.T) {
	outside := newFolder(t, map[string]string{"web.yaml": onePerNode("1")})
	workspace := t.TempDir()
	if err := os.Symlink(filepath.Join(outside, "web.yaml"), filepath.Join(workspace, "web.yaml")); err != nil {
		t.Fatal(err)
	}
	runAction(t, workspace, nil).want(t, 2, "outside the folder that this run is confined to")
	runAction(t, workspace, map[string]string{"confine": "false"}).want(t, 0, "Checked 1 workload")
}

func TestActionKeepsItsReportsWhenAFileIsBroken(t *testing.T) {
	const broken = "apiVersion: v1\nkind: Pod\nspec: ["
	got := runAction(t, newFolder(t, map[string]string{"web.yaml": onePerNode("1"), "bad.yaml": broken}), nil)
	got.want(t, 2, "::error file=bad.yaml,")
	got.wantOutputs(t, map[string]string{"errors": "1", "exit-code": "2"})
	wantText(t, read(t, got.outputs["sarif-file"]), "load-error")
}

func TestActionSaysSoWhenNothingRan(t *testing.T) {
	workspace := t.TempDir()
	got := runAction(t, workspace, map[string]string{"binary": "./missing ##[error]"})
	got.want(t, 2, "::error title=schedlint::Nothing was checked")
	got.wantOutputs(t, map[string]string{"errors": "0", "sarif-file": "", "exit-code": "2"})
	wantText(t, got.summary, "nothing was checked")
	withCommandsStopped := regexp.MustCompile(`(?s)^::stop-commands::(\w+)\n.*##\[error\].*\n::\w+::\n::error`)
	if !withCommandsStopped.MatchString(got.output) {
		t.Errorf("the runner would obey what stderr says:\n%s", got.output)
	}
}

func TestInputsReachTheShellOnlyThroughTheEnvironment(t *testing.T) {
	for _, s := range decode[action](t, read(t, root, "action.yml")).Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("the step %q has an expression in its script", s.Name)
		}
	}
}

func TestCacheKeyFollowsTheSource(t *testing.T) {
	source := write(t, filepath.Join(t.TempDir(), "the action"), map[string]string{
		"go.mod":        "module m\n\ngo 1.26.0\n",
		"go.sum":        "",
		"cmd/a.go":      "",
		"internal/a.go": "",
		"loader/a.go":   "",
		"rules/a.go":    "",
		"report/a.go":   "",
	})
	plan := func() stepResult {
		got := runScript(t, root, "scripts/action.sh plan", "GITHUB_ACTION_PATH="+source, recordingGo(t))
		got.want(t, 0)
		return got
	}
	last := plan()
	last.wantOutputs(t, map[string]string{"has-go": "true", "go-version": "1.26"})
	for name, matters := range map[string]bool{
		"go.sum": true, "rules/a.go": true, "report/assets/map.js": true,
		"rules/a_test.go": false, "loader/testdata/a.yaml": false, "README.md": false,
	} {
		write(t, source, map[string]string{name: "changed"})
		next := plan()
		if changed := next.outputs["key"] != last.outputs["key"]; changed != matters {
			t.Errorf("editing %s changes the key: %v", name, changed)
		}
		last = next
	}
}

func TestActionBuildsForTheRunnerWhateverTheJobHasSet(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "a b", "schedlint")
	runScript(t, root, "scripts/action.sh build", "INPUT_BINARY="+binary, "GOOS=plan9", recordingGo(t)).want(t, 0)
	wantText(t, read(t, binary), "CGO_ENABLED=0 GOOS= GOARCH= go build", "./cmd/schedlint")
}

func TestActionCachesTheFolderThatSchedlintFills(t *testing.T) {
	workspace := newFolder(t, chart("chart", "1"))
	home := []string{"HOME=" + t.TempDir(), "XDG_CACHE_HOME=", "SCHEDLINT_CACHE="}
	if runtime.GOOS == "darwin" {
		home = append(home, "RUNNER_OS=macOS")
	}
	located := runScript(t, workspace, `"$GITHUB_ACTION_PATH/scripts/action.sh" locate`, home...)
	runAction(t, workspace, map[string]string{"confine": "false"}, home...).want(t, 0)
	if entries, err := os.ReadDir(located.outputs["path"]); len(entries) == 0 {
		t.Errorf("there is nothing to keep in %s: %v", located.outputs["path"], err)
	}
}
