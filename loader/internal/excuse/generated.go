package excuse

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

var generatedFiles = finding.Gap{
	Cause:  "nothing here deploys them, and they need a file that a build generates",
	Remedy: "generate the file before schedlint runs, or leave the folder out with exclude",
}

// templateMarks tell the name of a template or a sample from that of the file which is made from it.
var templateMarks = []string{"tpl", "tftpl", "tmpl", "template", "j2", "in", "example", "sample", "dist"}

// excuseGeneratedFile is for an overlay that names a file which is not there yet.
func (j *Judge) excuseGeneratedFile(p *sources.Part) {
	if p.AbsentFile != "" && j.isGenerated(p.AbsentFile) {
		p.Downgrade(finding.Skipped{Path: j.Loader.Files.Show(p.Path), Gap: generatedFiles}, sources.IsOwnError)
	}
}

// isGenerated needs a sign of that in the repository, as a path may also be misspelt.
func (j *Judge) isGenerated(path string) bool {
	return j.Loader.Finder.IsKeptOutOfGit(path) || j.hasTemplate(path) || j.scriptsAround(path).write(path)
}

// hasTemplate looks for app.env.tpl, app.tpl.env and the like, beside the file and in a folder of templates there.
func (j *Judge) hasTemplate(path string) bool {
	dir, name := filepath.Split(path)
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	candidates := []string{filepath.Join("templates", name)}
	for _, mark := range templateMarks {
		for _, marked := range []string{name + "." + mark, stem + "." + mark + extension} {
			candidates = append(candidates, marked, filepath.Join("templates", marked))
		}
	}
	return slices.ContainsFunc(candidates, func(candidate string) bool {
		return j.Loader.Files.IsFile(filepath.Join(dir, candidate))
	})
}
