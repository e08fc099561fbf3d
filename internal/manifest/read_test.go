package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/schedlint/schedlint/internal/source"
)

const web = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 5
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: shop/web:1.0
          resources:
            requests: {cpu: 100m}
`

// webWith replaces each old text by the new one that follows it.
func webWith(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(web) }

func readOne(t *testing.T, text string) *Object {
	t.Helper()
	result := Read("f.yaml", []byte(text), Options{})
	if len(result.Objects) != 1 || len(result.Problems) > 0 {
		t.Fatalf("got %+v from\n%s", result, text)
	}
	return result.Objects[0]
}

func describe(result Result) string {
	var parts []string
	for _, object := range result.Objects {
		parts = append(parts, object.Ref.String())
		if object.Value == nil {
			parts[len(parts)-1] += " (undecoded)"
		}
	}
	for _, problem := range result.Problems {
		parts = append(parts, fmt.Sprintf("%s at %d", problem.Rule, problem.Location.Line))
	}
	for range result.Skipped {
		parts = append(parts, "skipped")
	}
	return strings.Join(parts, ", ")
}

func TestRead(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}}"
	for name, test := range map[string]struct {
		text    string
		options Options
		want    string
	}{
		"default namespace": {
			text: web,
			want: "Deployment default/web",
		},
		"given namespace": {
			text:    web,
			options: Options{Namespace: "shop"},
			want:    "Deployment shop/web",
		},
		"own namespace": {
			text:    webWith("  name: web\nspec", "  name: web\n  namespace: ${NS:=own}\nspec"),
			options: Options{Namespace: "shop"},
			want:    "Deployment own/web",
		},
		"cluster-scoped": {
			text: "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a, namespace: b}}",
			want: "PriorityClass a",
		},
		"generated name": {
			text: "{apiVersion: batch/v1, kind: Job, metadata: {generateName: once-}}",
			want: "Job default/once-",
		},
		"nested list": {
			text: "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: List, items: [" + pod + ", 3]}",
			want: "Pod default/p",
		},
		"typed list": {
			text: "{apiVersion: v1, kind: NodeList, " +
				"items: [{metadata: {name: a}}, {kind: Node, metadata: {name: b}}]}",
			want: "Node a, Node b",
		},
		"list without type": {
			text: "{kind: List, items: [" + pod + "]}",
			want: "Pod default/p",
		},
		"JSON array": {
			text:    `[{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}]`,
			options: Options{Live: true},
			want:    "Pod default/p",
		},
		"kind ends in List": {
			text: "{apiVersion: a.example/v1, kind: AllowList, metadata: {name: a}}",
			want: "AllowList default/a (undecoded)",
		},
		"foreign kind": {
			text: "{apiVersion: a.example/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: many}}",
			want: "Deployment default/a (undecoded)",
		},
		"unknown workload": {
			text: webWith("apps/v1", "a.example/v1"),
			want: "Deployment default/web, skipped",
		},
		"no apiVersion": {
			text: webWith("apiVersion", "apiversion"),
			want: "skipped",
		},
		"no kind": {
			text: webWith("kind: Deployment\n", ""),
			want: "skipped",
		},
		"values file": {
			text: "kind: Deployment\nreplicas: 9\nreplicas: 8\n",
			want: "",
		},
		"broken, foreign": {
			text: "kind: [\n",
			want: "",
		},
		"broken, rendered": {
			text:    "a: [\n",
			options: Options{Rendered: true},
			want:    "load-error at 1",
		},
		"broken neighbour": {
			text: web + "---\nb: [\n---\n" + pod,
			want: "Deployment default/web, Pod default/p, load-error at 19",
		},
		"duplicate key": {
			text: webWith("  replicas: 5", "  replicas: 1\n  replicas: 5"),
			want: "Deployment default/web, duplicate-key at 7",
		},
		"template": {
			text: pod + "\n---\n" + webWith("5", "{{ replicas }}"),
			want: "skipped",
		},
		"ytt template": {
			text: "#@ load(\"@ytt:data\", \"data\")\n" + webWith("shop/web:1.0", "#@ data.values.image"),
			want: "skipped",
		},
		"bare list": {
			text: "- {apiVersion: v1, kind: Pod, spec: {}}",
			want: "skipped",
		},
		"list of targets": {
			text: "- {apiVersion: v1, kind: Pod, name: p}",
			want: "",
		},
		"holder of objects": {
			text: "{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t}, " +
				"objects: [{apiVersion: v1, kind: Pod, spec: {}}]}",
			want: "Template default/t (undecoded), skipped",
		},
		"template rendered": {
			text:    webWith("5", "{{ replicas }}"),
			options: Options{Rendered: true},
			want:    "load-error at 6",
		},
		"braces in strings": {
			text: webWith("shop/web:1.0", `"{{ image }}" # {{`),
			want: "Deployment default/web",
		},
	} {
		if got := describe(Read("f.yaml", []byte(test.text), test.options)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestManifestInAnUnsupportedEncodingIsAnError(t *testing.T) {
	for name, saved := range map[string]encoding.Encoding{
		"UTF-16LE":             unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE":             unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE with a mark": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"UTF-32BE with a mark": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		for text, want := range map[string]string{web: "load-error at 1", "services: {}\n": ""} {
			data, _ := saved.NewEncoder().Bytes([]byte(text))
			if got := describe(Read("f.yaml", data, Options{})); got != want {
				t.Errorf("%s: got %q, want %q for\n%s", name, got, want, text)
			}
		}
	}
}

func listOf(count int) string {
	var list strings.Builder
	list.WriteString("apiVersion: v1\nitems:\n")
	for i := range count {
		item := webWith("name: web\nspec", fmt.Sprintf("name: web-%d\nspec", i))
		list.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n")
	}
	return list.String() + "kind: List\n"
}

func TestListItemsKnowTheirLines(t *testing.T) {
	const long = 1000
	anchored := strings.Replace(strings.Replace(listOf(long), "100m", "&cpu 1", 1), "100m", "*cpu", 1)
	for text, count := range map[string]int{listOf(3): 3, listOf(long): long, anchored: long} {
		result := Read("f.yaml", []byte(text), Options{})
		if len(result.Objects) != count || len(result.Problems) > 0 {
			t.Fatalf("got %d objects of %d, and %v", len(result.Objects), count, result.Problems)
		}
		last := result.Objects[count-1]
		at, _ := last.Origin.Locate(source.Dotted("spec.replicas"))
		const firstReplicasLine, linesPerItem = 8, 17
		want := firstReplicasLine + linesPerItem*(count-1)
		if at.Line != want || at.Excerpt != "    replicas: 5" {
			t.Errorf("item %d: got %+v, want line %d", count, at, want)
		}
		if name := source.GetString(last.Node(), "metadata", "name"); name != last.Ref.Name {
			t.Errorf("the node of %s is that of %s", last.Ref, name)
		}
	}
}

func TestIgnores(t *testing.T) {
	annotated := func(value string) string {
		return webWith("  name: web\nspec", "  name: web\n  annotations:\n    schedlint/ignore: "+value+"\nspec")
	}
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"annotation": {
			text: annotated(`"a-b: by hand; for now"`),
			want: []string{"0 a-b (by hand; for now) at 6"},
		},
		"several": {
			text: annotated(`"a-b, c-d: one; e-f: two\ng-h"`),
			want: []string{"0 a-b (one) at 6", "0 c-d (one) at 6", "0 e-f (two) at 6", "0 g-h () at 6"},
		},
		"above the start": {
			text: "# schedlint:ignore a-b why not\n---\n" + web + "---\n" + web,
			want: []string{"0 a-b (why not) at 1"},
		},
		"second document": {
			text: web + "---\n#schedlint:ignore a-b: why\n" + web,
			want: []string{"1 a-b (why) at 19"},
		},
		"trailing": {
			text: webWith(": 5", ": 5 # schedlint:ignore a-b why"),
			want: []string{"0 a-b (why) at 6"},
		},
		"in a string": {
			text: webWith("shop/web:1.0", `"x # schedlint:ignore a-b why"`),
			want: nil,
		},
		"in a block": {
			text: webWith("shop/web:1.0", "|\n            # schedlint:ignore a-b why"),
			want: nil,
		},
		"other word": {
			text: "# schedlint:ignored a-b\n" + web,
			want: nil,
		},
		"list item": {
			text: strings.Replace(listOf(3), "100m}\n", "100m}\n# schedlint:ignore a-b why\n", 1),
			want: []string{"1 a-b (why) at 20"},
		},
		"whole list": {
			text: "# schedlint:ignore a-b why\n" + listOf(2),
			want: []string{"0 a-b (why) at 1", "1 a-b (why) at 1"},
		},
	} {
		var got []string
		for i, object := range Read("f.yaml", []byte(test.text), Options{}).Objects {
			for _, ignore := range object.Ignores {
				got = append(got, fmt.Sprintf("%d %s (%s) at %d", i, ignore.Rule, ignore.Reason, ignore.Location.Line))
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestDigest(t *testing.T) {
	const settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b, c: d}\n"
	const settingsAsJSON = `{"data": {"c": "d", "a": "b"}, "kind": "ConfigMap", "apiVersion": "v1",
		"metadata": {"name": "a", "namespace": "default"}}`
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{web, "# copy\n" + webWith("100m", "0.1", "  name: web\nspec", "  namespace: default\n  name: 'web'\nspec"), true},
		{web, webWith("5", "6"), false},
		{webWith("5", "${A}"), webWith("5", "${B}"), false},
		{settings, settingsAsJSON, true},
		{settings, strings.Replace(settings, "d}", "e}", 1), false},
	} {
		if same := readOne(t, test.a).Digest() == readOne(t, test.b).Digest(); same != test.same {
			t.Errorf("same is %t for\n%s\n%s", same, test.a, test.b)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	data := []byte(strings.Repeat("---\n"+web, 5))
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		Read("f.yaml", data, Options{})
	}
}
