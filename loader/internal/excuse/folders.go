package excuse

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sharing"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// role is what the name of a folder says of the files below it.
type role struct {
	// gap is the zero value for an ordinary folder.
	gap finding.Gap
	// isData is set if nothing in the folder is meant for a cluster, not even what is valid.
	isData bool
}

var (
	scaffolds = finding.Gap{
		Cause:  "they lie among templates, and do not build where they are",
		Remedy: "leave the folder out with exclude",
	}
	fixtures = finding.Gap{
		Cause:  "they are the input of tests, and nothing here deploys them",
		Remedy: "name the folder to check it, or leave it out with exclude",
	}
)

var (
	dataFolders = []string{
		"testdata", "test-data", "test_data", "testfixtures", "test-fixtures", "test_fixtures",
		"__fixtures__", "__snapshots__",
	}
	testFolders = []string{"tests", "__tests__", "fixtures", "testcases", "test-cases"}
	// topTestFolders are as often the name of an environment or a namespace, so they count only beside the code.
	topTestFolders  = []string{"test", "e2e"}
	scaffoldFolders = []string{
		"templates", "template", "skeleton", "skeletons", "scaffold", "scaffolds", "scaffolding",
		"starter", "starters", "boilerplate",
	}
	// environmentFolders hold one folder for each environment, whatever its name.
	environmentFolders = []string{"overlays", "environments", "envs", "clusters", "stages"}
)

var (
	// templateName matches web.tpl.yaml and the like.
	templateName = regexp.MustCompile(`\.(tpl|tftpl|tmpl|template|j2)\.\w+$`)
	// scaffolderVariable matches Helm's complaint about the variables of Cookiecutter and Backstage.
	scaffolderVariable = regexp.MustCompile(`function "(cookiecutter|values|parameters)" not defined`)
)

func (j *Judge) roleOf(dir string) role {
	return j.roles.Get(dir, func() role {
		name := strings.ToLower(filepath.Base(dir))
		switch {
		case slices.Contains(dataFolders, name), name == "fixtures" && j.holdsTests(filepath.Dir(dir)):
			return role{gap: fixtures, isData: true}
		case j.holdsTests(dir):
			return role{gap: fixtures}
		case slices.Contains(scaffoldFolders, strings.Trim(name, "_.")), strings.Contains(name, "{{"),
			name == "_example_":
			return role{gap: scaffolds}
		}
		return role{}
	})
}

func (j *Judge) holdsTests(dir string) bool {
	name := strings.ToLower(filepath.Base(dir))
	parent := filepath.Dir(dir)
	if slices.Contains(topTestFolders, name) {
		top, _ := j.Loader.Finder.Scope(dir)
		return (parent == top || filepath.Base(parent) == "src") && !j.holdsEnvironments(parent)
	}
	return slices.Contains(testFolders, name) && !j.holdsEnvironments(parent)
}

func (j *Judge) holdsEnvironments(dir string) bool {
	entries, _ := j.Loader.Files.ReadDir(dir) // The search reports a folder that cannot be listed.
	isStage := func(entry fs.DirEntry) bool { return entry.IsDir() && sharing.StageOf(entry.Name()) == entry.Name() }
	return slices.Contains(environmentFolders, filepath.Base(dir)) || slices.ContainsFunc(entries, isStage)
}

// folderAround finds the outermost folder around a part whose role passes a test. One that the user has named,
// or has named something in, has no role.
func (j *Judge) folderAround(p *sources.Part, passes func(role) bool) (folder string) {
	for dir := range disk.Upward(p.Path) {
		if j.Loader.HoldsNamed(dir) {
			break
		}
		if isFile := p.Loose && dir == p.Path; !isFile && passes(j.roleOf(dir)) {
			folder = dir
		}
	}
	return folder
}

// SetAsideTestData empties the parts that only tests read. It comes before GitOps objects are followed, so that
// those among the data deploy nothing.
func (j *Judge) SetAsideTestData(parts []*sources.Part) {
	for _, p := range parts {
		if p.Path == "" || j.isNamed(p) {
			continue
		}
		folder := j.folderAround(p, func(r role) bool { return r.isData })
		// What it includes from elsewhere is checked through it only.
		if folder == "" || !liesWithin(p, folder) {
			continue
		}
		gap := finding.Skipped{Path: j.Loader.Files.Show(p.Path)}
		gap.Reason = j.Loader.UnitName(p) + " is test data"
		if p.Incomplete || slices.ContainsFunc(p.Objects, j.leadsToPods) {
			gap.Gap = fixtures
			gap.Location = j.Loader.Files.Line(j.fileOf(p), 0)
		}
		kept := lists.Filter(p.Problems, func(f finding.Finding) bool { return isBrokenTemplate(p, f) })
		p.Result = manifest.Result{Problems: kept, Skipped: []finding.Skipped{gap}}
		p.Uses = nil
	}
}

func (j *Judge) leadsToPods(object *manifest.Object) bool {
	return object.MakesPods() || j.Loader.KindOf(object) != nil
}

// fileOf gives the file that stands for a part.
func (j *Judge) fileOf(p *sources.Part) string {
	item, _ := j.Loader.Finder.ItemAt(p.Path)
	return cmp.Or(p.Variant.Path, item.Marker, p.Path)
}

func liesWithin(p *sources.Part, folder string) bool {
	for input := range p.Inputs {
		if !disk.Within(input, folder) {
			return false
		}
	}
	return true
}

// isBrokenTemplate reports whether a chart's template does not parse, which is a fault wherever the chart lies.
func isBrokenTemplate(p *sources.Part, f finding.Finding) bool {
	return !p.LacksValues && sources.IsOfTemplate(f) && !scaffolderVariable.MatchString(f.Message)
}

// excuseByFolder is for tests and scaffolds. They may be applied as they are, so what is valid is checked. What is
// not may be so on purpose, or be finished elsewhere. It reports whether it has left out an object.
func (j *Judge) excuseByFolder(p *sources.Part, refused []*manifest.Object) (leftOut bool) {
	if len(refused) == 0 && !hasOwnError(p) {
		return false
	}
	folder, gap := j.excusingFolder(p)
	if folder == "" {
		return false
	}
	files := j.Loader.Files
	isInside := func(path string) bool { return disk.Within(files.Abs(path), folder) }

	p.Downgrade(finding.Skipped{Path: files.Show(p.Path), Gap: gap}, func(f finding.Finding) bool {
		return sources.IsOwnError(f) && isInside(f.Location.Path) && !isBrokenTemplate(p, f)
	})
	for _, object := range refused {
		fields := refusedFields(object)
		if len(fields) > 0 && isInside(object.Origin.File()) && slices.Contains(p.Objects, object) {
			skipField(p, object, fields[0], gap, fields[0].String()+" is not valid as it stands")
			p.Objects = lists.Without(p.Objects, object)
			leftOut = true
		}
	}
	// A loose file shares its unit with what is deployed, and that has lost nothing.
	p.Incomplete = !p.Loose && (p.Incomplete || leftOut)
	return leftOut
}

// excusingFolder gives the folder of tests or scaffolds that a part lies in, or the file if its name says as much.
func (j *Judge) excusingFolder(p *sources.Part) (string, finding.Gap) {
	if folder := j.folderAround(p, func(r role) bool { return r != role{} }); folder != "" {
		return folder, j.roleOf(folder).gap
	}
	if p.Loose && templateName.MatchString(p.Path) {
		return p.Path, scaffolds
	}
	return "", finding.Gap{}
}
