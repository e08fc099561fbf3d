package helm

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	chartloader "helm.sh/helm/v3/pkg/chart/loader"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

const (
	// ValuesFile holds a chart's defaults.
	ValuesFile       = "values.yaml"
	schemaFile       = "values.schema.json"
	requirementsFile = "requirements.yaml"
	// maxDepth ends dependencies that name each other, and nested archives.
	maxDepth = 16
)

// chartReader builds a chart's tree and remembers where each file lies.
type chartReader struct {
	files  disk.FS
	budget *chartloader.BudgetedReader
	places map[*chart.File]Place
	// missing holds what to say of an absent dependency that proves to be on.
	missing map[*chart.Dependency]*problem.Problem
	// open holds the charts that are being loaded, outermost first.
	open []string
}

func newChartReader(files disk.FS) *chartReader {
	return &chartReader{
		files:   files,
		budget:  chartloader.NewBudgetedReader(chartloader.MaxDecompressedChartSize, chartloader.MaxChartTarEntryCount),
		places:  map[*chart.File]Place{},
		missing: map[*chart.Dependency]*problem.Problem{},
	}
}

func (r *chartReader) load(path string) (*chart.Chart, error) {
	if slices.Contains(r.open, path) {
		return nil, problem.At(filepath.Join(path, ChartFile), 0, "this chart's file:// dependencies form a cycle").
			Fix("remove one of the dependencies")
	}
	r.open = append(r.open, path)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	if r.files.IsDir(path) {
		files, err := readFolder(r.files, path)
		if err != nil {
			return nil, err
		}
		return r.assemble(files, path, 0)
	}
	data, err := r.files.Read(path)
	if err != nil {
		return nil, problem.At(path, 0, "cannot read this chart: %v", err)
	}
	return r.assemble([]chartFile{{data: data, place: Place{Path: path}}}, path, 0)
}

// assemble makes a chart of its files, or of its archive. It blames path for
// what no file is at fault for.
func (r *chartReader) assemble(files []chartFile, path string, depth int) (*chart.Chart, error) {
	if depth > maxDepth {
		return nil, problem.At(path, 0, "subcharts are nested more than %d deep", maxDepth)
	}
	if len(files) == 1 && files[0].name == "" {
		var err error
		if files, err = readArchive(files[0], r.budget); err != nil {
			return nil, err
		}
	}
	own, subcharts := splitSubcharts(files)
	loaded, err := r.parse(own, path)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		subchart, err := r.assemble(subcharts[name], subcharts[name][0].place.Path, depth+1)
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(subchart)
	}
	return loaded, r.addAbsent(loaded)
}

// parse loads a chart without its subcharts.
func (r *chartReader) parse(files []chartFile, path string) (*chart.Chart, error) {
	buffered := make([]*chartloader.BufferedFile, len(files))
	for i, file := range files {
		data, err := forHelm(file)
		if err != nil {
			return nil, err
		}
		buffered[i] = &chartloader.BufferedFile{Name: file.name, Data: data}
	}
	loaded, err := chartloader.LoadFiles(buffered)
	if err != nil {
		return nil, loadFailure(err, files, path)
	}
	byName := make(map[string]chartFile, len(files))
	for _, file := range files {
		byName[file.name] = file
	}
	for _, file := range loaded.Raw {
		// Lines are looked up in the text as it was saved.
		file.Data = byName[file.Name].data
	}
	for _, file := range slices.Concat(loaded.Raw, loaded.Templates) {
		r.places[file] = byName[file.Name].place
	}
	return loaded, nil
}

// forHelm rewrites a file that Helm would misread as it was saved.
func forHelm(file chartFile) ([]byte, error) {
	switch {
	case file.name == ChartFile || file.name == ValuesFile || file.name == requirementsFile:
		data, err := singleDocument(file.data)
		if err != nil {
			return nil, file.place.blame(tree.Line(err), "%v", err)
		}
		return data, nil
	case file.name == schemaFile || strings.HasPrefix(file.name, "templates/"):
		return []byte(source.Text(file.data)), nil
	}
	return file.data, nil
}

func loadFailure(err error, files []chartFile, path string) *problem.Problem {
	culprit := ChartFile
	if rest, ok := strings.CutPrefix(err.Error(), "cannot load "); ok {
		culprit, _, _ = strings.Cut(rest, ":")
	}
	index := slices.IndexFunc(files, func(file chartFile) bool { return file.name == culprit })
	if index < 0 {
		return problem.At(path, 0, "this is not part of a chart: %v", err)
	}
	file := files[index]
	if _, syntax := tree.Parse(file.data); syntax != nil {
		return file.place.blame(tree.Line(syntax), "%v", syntax)
	}
	if _, shape := parseValues(file.data); shape != nil {
		return file.place.blame(0, "%v", shape)
	}
	line := 0
	if _, rest, found := strings.Cut(err.Error(), "chart.metadata."); found {
		key, _, _ := strings.Cut(rest, " ")
		line = tree.LineOf(file.data, source.Field{key})
	}
	return file.place.blame(line, "Helm cannot load the chart: %v", err)
}

// addAbsent deals with the dependencies that are not under charts/.
func (r *chartReader) addAbsent(parent *chart.Chart) error {
	list := rawFile(parent, requirementsFile)
	if list == nil {
		list = rawFile(parent, ChartFile)
	}
	place := r.places[list]
	if place.Member != "" {
		return nil // A packaged chart is installed as it is.
	}
	for i, dependency := range parent.Metadata.Dependencies {
		if slices.ContainsFunc(parent.Dependencies(), func(c *chart.Chart) bool { return c.Name() == dependency.Name }) {
			continue
		}
		if dir, ok := localDependency(r.files, filepath.Dir(place.Path), dependency); ok {
			subchart, err := r.load(dir)
			if err != nil {
				return err
			}
			parent.AddDependency(subchart)
			continue
		}
		line := tree.LineOf(list.Data, source.Dotted("dependencies").Index(i))
		r.missing[dependency] = place.blame(line, "chart %s depends on %s, which is not in its charts folder", parent.Name(), dependency.Name).
			Fix("run helm dependency build %s", r.files.Show(filepath.Dir(place.Path)))
	}
	return nil
}

// checkDependencies is called once the disabled dependencies have been dropped.
func (r *chartReader) checkDependencies(root *chart.Chart) error {
	for current := range charts(root) {
		for _, dependency := range current.Metadata.Dependencies {
			if absent := r.missing[dependency]; absent != nil {
				return absent
			}
		}
	}
	return nil
}

func localDependency(files disk.FS, dir string, dependency *chart.Dependency) (string, bool) {
	if dependency == nil {
		return "", false
	}
	path, ok := strings.CutPrefix(dependency.Repository, "file://")
	if !ok {
		return "", false
	}
	path = files.Join(dir, path)
	return path, IsChart(files, path)
}

// IsChart reports whether dir is a chart's folder.
func IsChart(files disk.FS, dir string) bool { return files.IsFile(filepath.Join(dir, ChartFile)) }

// LocalDependencies lists the folders that a chart names with file://.
func LocalDependencies(files disk.FS, dir string) []string {
	var dirs []string
	for _, name := range []string{ChartFile, requirementsFile} {
		data, _ := files.Read(filepath.Join(dir, name))
		var metadata chart.Metadata
		if data, err := singleDocument(data); err != nil || yaml.Unmarshal(data, &metadata) != nil {
			continue // Rendering the chart reports it.
		}
		for _, dependency := range metadata.Dependencies {
			if path, ok := localDependency(files, dir, dependency); ok {
				dirs = append(dirs, path)
			}
		}
	}
	return dirs
}
