package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader"
)

var knownRules = []string{"budget-blocks-drain", "single-failure-domain", TiersRule, finding.LoadError}

func TestVersion1OpensForEver(t *testing.T) {
	local := func(path string) string { return filepath.Join("testdata", path) }
	dir, _ := disk.NewDir("")
	folder := LiteralGlob(dir.Abs("testdata"))
	prod := loader.Environment{Name: "prod", KubeVersion: "1.33"}
	prod.Sources = []loader.Source{
		{
			Path:        local("charts/shop"),
			Values:      []string{local("values/prod.yaml")},
			Set:         []string{"a=b"},
			ReleaseName: "shop",
			Namespace:   "shop",
		},
		{Path: local("overlays/prod")},
	}
	want := &Config{
		Path:        local("version1.yaml"),
		Nodes:       Nodes{{Path: local("clusters/default.yaml")}},
		KubeVersion: "1.30",
		Baseline:    local("baseline.json"),
		MinSeverity: finding.Note,
		FailOn:      finding.Warning,
		Exclude:     []string{folder + "/vendor/**"},
		Rules: map[string]Rule{
			"budget-blocks-drain":   {Severity: Off},
			"single-failure-domain": {Severity: finding.Error},
			TiersRule:               {Severity: finding.Warning, Max: 8},
		},
		Ignore: []Ignore{
			{
				Rule:        "budget-blocks-drain",
				Object:      "StatefulSet/db/*",
				Path:        folder + "/db",
				Environment: "prod",
				Reason:      "drained by hand",
			},
		},
		Policy: policy.Policy{
			Tiers: []policy.Tier{
				{Name: "production-critical", Value: new(int32(1000000)), Namespaces: []string{"prod-*"}},
				{Name: "batch", PreemptionPolicy: "Never"},
			},
			Taints: []policy.Taint{
				{Key: "nvidia.com/gpu", Namespaces: []string{"ml-*"}, RequiresResource: "nvidia.com/gpu"},
			},
		},
		Workloads: []manifest.WorkloadMapping{
			{Group: "example.com", Kind: "Worker", Replicas: "spec.count", Template: "spec.pod"},
		},
		Environments: map[string]Environment{
			"prod": {Environment: prod, Nodes: Nodes{{Path: local("clusters/prod.yaml")}}},
		},
	}
	got, err := Read(dir, want.Path, knownRules)
	if diff := cmp.Diff(
		want,
		got,
		cmpopts.IgnoreFields(Ignore{}, "Location", "dir"),
		cmpopts.IgnoreUnexported(manifest.WorkloadMapping{}),
	); err != nil ||
		diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}

func TestMistakesGetTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"version: 2\nnovelty: true":                           "c:1: this is a version 2 config, and this schedlint reads up to version 1; upgrade",
		"version: 1\nexclud: []":                              `c:2: the document has the unknown key "exclud"; did you mean exclude?`,
		"rules:\n  budget-block-drain: off":                   `c:2: unknown rule "budget-block-drain"; did you mean budget-blocks-drain?`,
		"rules:\n  budget-blocks-drain: eror":                 "c:2: rules.budget-blocks-drain is \"eror\", but must be one of error, warning, note, off; did you mean error?",
		"rules:\n  budget-blocks-drain: {max: 2}":             "c:2: only priority-too-many-tiers takes the option max",
		"rules:\n  load-error: off":                           "c:2: load-error cannot be changed or silenced",
		"ignore:\n- {rule: load-error, reason: x}":            "c:2: load-error cannot be changed or silenced",
		"ignore:\n- rule: budget-blocks-drain":                "c:2: ignore[0] lacks reason",
		"ignore:\n- {rule: budget-blocks-drain, reason: ' '}": "c:2: ignore[0] needs a reason",
		"exclude: ['[']":                                      `c:1: "[" is not a valid glob`,
		"kubeVersion: 1.3":                                    "c:1: version 1.3 of Kubernetes is not supported",
		"nodes: a\nnodes: b":                                  `c:2: "nodes" is already set on line 1`,
		"policy:\n  tiers: [{name: a}, {name: a}]":            `c:2: the tier "a" is listed twice`,
		"environments:\n  prod: {nodes: a}":                   "c:2: environments.prod lacks sources",
		"nodes: [":                                            "c:1: ",
		"- a":                                                 "c:1: the document is a list, but must be a mapping",
		"ignore: [{rule: " + TiersRule + ", reason: x, environment: a}]": `c:1: unknown environment "a"`,
	} {
		if _, err := Parse("", "c", []byte(text), knownRules); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestConfigsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"",
		"# nothing yet\n",
		"rules:\nignore:\n",
		"\ufeffversion: 1\r\n",
		`{"version": 1}`,
		"\xff\xfe{\x00}\x00",
	} {
		if _, err := Parse("", "c", []byte(text), knownRules); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestObjectGlobs(t *testing.T) {
	db := finding.Object{Kind: "StatefulSet", Namespace: "data", Name: "db"}
	class := finding.Object{Kind: "PriorityClass", Name: "high"}
	for glob, want := range map[string][2]bool{
		"":                    {true, true},
		"*":                   {true, true},
		"*/*/*":               {true, true},
		"StatefulSet/data/*":  {true, false},
		"StatefulSet/db":      {true, false},
		"PriorityClass/high":  {false, true},
		"StatefulSet/other/*": {false, false},
		"StatefulSet/data":    {false, false},
	} {
		ignore := Ignore{Object: glob}
		if got := [2]bool{ignore.MatchesObject(db), ignore.MatchesObject(class)}; got != want {
			t.Errorf("%q matches %v, want %v", glob, got, want)
		}
	}
}

func TestFindStopsAtTheRepository(t *testing.T) {
	top := t.TempDir()
	create := func(path string) {
		path = filepath.Join(top, path)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, nil, 0o644) != nil {
			t.Fatal("cannot create", path)
		}
	}
	create(FileName)
	create("repo/.git")
	create("repo/a/b/web.yaml")
	dir := disk.Dir(filepath.Join(top, "repo/a/b"))
	if file, repository := Find(dir); file != "" || repository != filepath.Join("..", "..") {
		t.Errorf("found %q in %q", file, repository)
	}
	create("repo/" + FileName)
	create("repo/a/" + FileName)
	if file, _ := Find(dir); file != filepath.Join("..", FileName) {
		t.Errorf("found %q, not the nearest", file)
	}
}

func FuzzParse(f *testing.F) {
	seed, _ := os.ReadFile("testdata/version1.yaml")
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Parse("", "c", data, knownRules); err != nil && !strings.HasPrefix(err.Error(), "c:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
