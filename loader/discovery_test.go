package loader_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/loader"
)

const overlays = `
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
@deployment web 1
-- dev/kustomization.yaml --
resources: [../base]
-- prod/kustomization.yaml --
resources: [../base]
components: [../ha]
patches: [{path: patches/web.yaml}]
-- prod/patches/web.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 5}}
-- ha/kustomization.yaml --
kind: Component
replicas: [{name: web, count: 3}]
`

const umbrella = `
-- shop/Chart.yaml --
@chart shop
dependencies: [{name: web, version: 0.1.0, repository: "file://../web"}]
-- shop/values.yaml --
web: {replicas: 5}
-- shop/charts/db/Chart.yaml --
@chart db
-- shop/charts/db/templates/db.yaml --
@deployment db 1
-- web/Chart.yaml --
@chart web
-- web/values.yaml --
replicas: 1
-- web/templates/web.yaml --
@deployment web {{ .Values.replicas }}
`

const class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: "

func TestPlainFilesFormUnits(t *testing.T) {
	const clash = `
-- app/web.yaml --
@deployment web 2
-- policy/api.yaml --
@deployment api 2
-- examples/a/demo.yaml --
@deployment demo 1
-- examples/a/more/other.yaml --
@deployment other 1
-- examples/b/one.yaml --
@deployment demo 2
-- examples/c/one.yaml --
@deployment demo 3
-- examples/c/two.yaml --
@deployment demo 4
`
	play(t, map[string]scenario{
		"only the folder with a clash is split": {files: clash, want: []string{
			".: api=2 web=2",
			"examples/a: demo=1 other=1",
			"examples/b: demo=2",
			"examples/c/one.yaml: demo=3",
			"examples/c/two.yaml: demo=4",
		}},
		"the order of paths does not matter": {
			clash,
			paths("policy", "app/web.yaml", "app"),
			[]string{".: api=2 web=2"},
		},
		"one file names its unit": {clash, paths("app/web.yaml"), []string{"app/web.yaml: web=2"}},
		"together, the last definition wins": {
			clash,
			loader.Options{Paths: []string{"examples/c"}, Together: true},
			[]string{
				"all: demo=4",
				"skipped examples/c/one.yaml: Deployment default/demo is defined again in examples/c/two.yaml...",
			},
		},
		"a namespace is given to objects without one": {
			clash,
			loader.Options{Paths: []string{"app"}, Namespace: "shop"},
			[]string{"app: shop/web=2"},
		},
		"standard input joins the files": {
			clash,
			loader.Options{Paths: []string{"app", "-"}, Stdin: strings.NewReader(expand("@deployment db 1"))},
			[]string{".: db=1 web=2"},
		},
		"a named file with nothing in it": {
			"-- a.yaml --\nb: 1\n",
			paths("a.yaml"),
			[]string{"skipped a.yaml: it holds no Kubernetes object"},
		},
		"a path that does not exist": {
			clash,
			paths("app", "ap"),
			[]string{"app: web=2", "error ap:1 cannot read ap: ..."},
		},
		"a broken file leaves its unit incomplete": {
			files: "-- a.yaml --\n@deployment web 2\n-- b.yaml --\n@deployment api [\n",
			want:  []string{".: web=2 (incomplete)", "error b.yaml:..."},
		},
		"an agreed class is seen everywhere": {
			files: overlays + "-- class.yaml --\n" + class + "1}\n",
			want: []string{
				".: PriorityClass:high",
				"dev: web=1 +PriorityClass:high",
				"prod: web=5 +PriorityClass:high",
			},
		},
		"a disputed class is not": {
			files: overlays + "-- a/class.yaml --\n" + class + "1}\n-- b/class.yaml --\n" + class + "2}\n",
			want:  []string{"a: PriorityClass:high", "b: PriorityClass:high", "dev: web=1", "prod: web=5"},
		},
		"a dump of nodes is no manifest": {files: `
-- web.yaml --
@deployment web 2
-- dump.yaml --
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 1}}}
- {apiVersion: v1, kind: Pod, metadata: {name: dns}, spec: {nodeName: n1, containers: [{name: c, image: c}]}}
`, want: []string{".: web=2"}},
		"a pod counts through its Deployment when its ReplicaSet is left out": {files: `
-- dump.yaml --
@deployment web 2
---
apiVersion: v1
kind: Pod
metadata:
  name: web-5d-x
  labels: {pod-template-hash: 5d}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d, controller: true, uid: u}]
spec: {containers: [{name: c, image: c}]}
`, want: []string{".: web=2"}},
	})
}

func TestWhatIsLeftOut(t *testing.T) {
	const files = `
-- .gitignore --
build/
*.local.yaml
-- .k8s/web.yaml --
@deployment web 1
-- .k8s/.gitignore --
!keep.local.yaml
-- .k8s/keep.local.yaml --
@deployment kept 1
-- .k8s/mine.local.yaml --
@deployment mine 1
-- .git/old.yaml --
@deployment old 1
-- build/out.yaml --
@deployment out 1
-- vendor/x/lib.yaml --
@deployment lib 1
`
	play(t, map[string]scenario{
		"by git and by a glob": {
			files,
			loader.Options{Exclude: []string{"./vendor/"}},
			[]string{".k8s: kept=1 web=1"},
		},
		"by an ignore file above": {files, paths(".k8s"), []string{".k8s: kept=1 web=1"}},
		"unless it is named":      {files, paths("build"), []string{"build: out=1"}},
		"a named path that is excluded": {
			files,
			loader.Options{Paths: []string{"vendor/x/lib.yaml"}, Exclude: []string{"vendor"}},
			[]string{"skipped vendor/x/lib.yaml: it is excluded"},
		},
		"an excluded overlay": {overlays, loader.Options{Exclude: []string{"**/dev/**"}}, []string{"prod: web=5"}},
		"a patch that nothing lists": {
			files: overlays + `-- prod/patches/old.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 9}}
`,
			want: []string{"dev: web=1", "prod: web=5", "skipped prod/patches/old.yaml: it looks like a patch..."},
		},
		"another tool's patch": {
			files: `-- kind/patches/etcd.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: etcd}, spec: {containers: [{name: etcd}]}}
`,
			want: []string{"skipped kind/patches/etcd.yaml: it looks like a patch..."},
		},
		"a component that nothing includes": {
			overlays,
			loader.Options{Exclude: []string{"prod"}},
			[]string{"dev: web=1", "skipped ha: no overlay includes..."},
		},
	})
}

func TestNamedFileStandsForItsUnits(t *testing.T) {
	play(t, map[string]scenario{
		"a patch":              {overlays, paths("prod/patches/web.yaml"), []string{"prod: web=5"}},
		"a folder of patches":  {overlays, paths("prod/patches"), []string{"prod: web=5"}},
		"a kustomization":      {overlays, paths("dev/kustomization.yaml"), []string{"dev: web=1"}},
		"a base's resource":    {overlays, paths("base/web.yaml"), []string{"dev: web=1", "prod: web=5"}},
		"a component":          {overlays, paths("ha"), []string{"prod: web=5"}},
		"but a base is itself": {overlays, paths("base"), []string{"base: web=1"}},
		"values": {
			umbrella,
			paths("shop/values.yaml", "shop/Chart.yaml"),
			[]string{"shop: db=1 web=5"},
		},
		"a subchart's template":    {umbrella, paths("shop/charts/db/templates/db.yaml"), []string{"shop: db=1 web=5"}},
		"a dependency's template":  {umbrella, paths("web/templates/web.yaml"), []string{"shop: db=1 web=5"}},
		"but a subchart is itself": {umbrella, paths("shop/charts/db"), []string{"shop/charts/db: db=1"}},
	})
}

func TestEnvironments(t *testing.T) {
	const files = overlays + umbrella + "-- big.yaml --\nreplicas: 9\n-- extra/api.yaml --\n@deployment api 1\n"
	both := []loader.Environment{
		{
			Name: "live",
			Sources: []loader.Source{
				{Path: "web", Values: []string{"big.yaml"}, Namespace: "shop"},
				{Path: "prod"},
				{Path: "extra"},
			},
		},
		{Name: "test", Sources: []loader.Source{{Path: "dev"}}},
	}
	live := "live: api=1 web=5 shop/web=9"
	play(t, map[string]scenario{
		"alone": {files, loader.Options{Environments: both}, []string{live, "test: web=1"}},
		"with the rest": {
			files,
			loader.Options{Environments: both, Paths: []string{"."}},
			[]string{live, "shop: db=1 web=5", "test: web=1"},
		},
		"those that are touched": {
			files,
			loader.Options{Environments: both, Paths: []string{"big.yaml"}},
			[]string{live},
		},
		"under the command line": {
			files,
			loader.Options{Environments: both[:1], Set: []string{"replicas=7"}},
			[]string{"live: api=1 web=5 shop/web=7"},
		},
		"with a missing source": {
			files,
			loader.Options{
				Environments: []loader.Environment{
					{Name: "e", Sources: []loader.Source{{Path: "dev"}, {Path: "gone"}}},
				},
			},
			[]string{"e: web=1 (incomplete)", "error gone:1 cannot read gone..."},
		},
	})
}

func TestSymbolicLinksEnd(t *testing.T) {
	dir := repository(t, umbrella+"-- app/api.yaml --\n@deployment api 1\n")
	for link, target := range map[string]string{
		"app/up":             "..",
		"app/self":           "self",
		"app/again.yaml":     "api.yaml",
		"app/gone.yaml":      "nowhere",
		"web/templates/loop": "..",
		"twin":               "app",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skipf("cannot make symbolic links: %v", err)
		}
	}
	expect(t, load(t, dir, loader.Options{}), "app: api=1", "shop: db=1 web=5")
}

func TestReplacementsReachEveryReader(t *testing.T) {
	dir := repository(t, overlays+umbrella+"-- api.yaml --\n@deployment api 1\n")
	expect(t, load(t, dir, loader.Options{Replace: map[string][]byte{
		"api.yaml":         []byte(expand("@deployment api 2")),
		"./base/web.yaml":  []byte(expand("@deployment web 3")),
		"shop/values.yaml": []byte("web: {replicas: 4}"),
	}}), ".: api=2", "dev: web=3", "prod: web=5", "shop: db=1 web=4")
}

func TestProgressCountsRenders(t *testing.T) {
	dir := repository(t, overlays+umbrella)
	var last [2]int
	load(t, dir, loader.Options{Progress: func(done, total int) { last = [2]int{done, total} }})
	if last != [2]int{3, 3} {
		t.Errorf("ended at %v, want 3 of 3", last)
	}
}

func TestLoadInventory(t *testing.T) {
	dir := repository(t, `
-- nodes.yaml --
apiVersion: schedlint/v1
kind: Inventory
kubeVersion: '1.33'
pools: [{name: a, count: 1, allocatable: {cpu: 1, memory: 1Gi}}]
`)
	inventory, problems := loader.LoadInventory(filepath.Join(dir, "nodes.yaml"))
	if inventory == nil || inventory.KubeVersion != "1.33" {
		t.Errorf("got %v, %v", inventory, problems)
	}
	inventory, problems = loader.LoadInventory("gone.yaml")
	if inventory != nil || len(problems) != 1 || problems[0].Location.Path != "gone.yaml" {
		t.Errorf("got %v, %v", inventory, problems)
	}
}
