package loader_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/loader"
)

func TestWhichChangedFilesMayReachAManifest(t *testing.T) {
	const project = overlays + umbrella + `
-- docs/guide.md --
-- mkdocs.yml --
nav: [README.md, "docs/*.md"]
-- .github/workflows/ci.yaml --
paths-ignore: ["**/*.md"]
-- dev/notes.yaml --
# See README.md.
link: https://example.com/README.md
`
	for name, c := range map[string]struct {
		more, changed string
		want          bool
	}{
		"prose":            {changed: "README.md"},
		"a program":        {changed: "docs/build.py"},
		"a licence":        {changed: "LICENSE"},
		"YAML":             {changed: "docs/any.yaml", want: true},
		"a hidden file":    {changed: ".gitignore", want: true},
		"a plain name":     {changed: "docs/count", want: true},
		"in a chart":       {changed: "web/README.md", want: true},
		"a removed folder": {changed: "gone/README.md", want: true},
		"a generator's file": {
			more:    "-- dev/kustomization.yaml --\nconfigMapGenerator: [{name: c, files: [key=../docs/guide.md]}]\n",
			changed: "docs/guide.md", want: true,
		},
		"a name that code completes": {
			more:    "-- infra/main.tf --\nlocals { v = file(\"${var.env}.txt\") }\n",
			changed: "docs/prod.txt", want: true,
		},
		"a folder that code lists": {
			more:    "-- infra/main.tf --\nlocals { v = fileset(\"../docs\", \"*\") }\n",
			changed: "docs/guide.md", want: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := loader.Options{Dir: repository(t, project+c.more), Replace: map[string][]byte{c.changed: nil}}
			if got := loader.MayDiffer(t.Context(), options); got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
	t.Run("behind a link", func(t *testing.T) {
		dir := repository(t, project)
		if err := os.Symlink("../docs", filepath.Join(dir, "web", "files")); err != nil {
			t.Skip(err)
		}
		if !loader.MayDiffer(t.Context(), loader.Options{Dir: dir, Replace: map[string][]byte{"docs/guide.md": nil}}) {
			t.Error("the chart holds the file")
		}
	})
}
