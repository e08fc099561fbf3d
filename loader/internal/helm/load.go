package helm

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	chartloader "helm.sh/helm/v3/pkg/chart/loader"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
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

// chartReader builds the tree of one release's charts.
type chartReader struct {
	*Library
	files   disk.FS
	request Request
	budget  *chartloader.BudgetedReader
	// absent holds what to say of a dependency that proves to be switched on.
	absent map[absence]*problem.Problem
	uses   []remote.Use
	// loading holds the charts that are being loaded, outermost first.
	loading []string
}

// load gives a chart of its own to the release, with its dependencies.
func (r *chartReader) load(path string) (*chart.Chart, error) {
	if slices.Contains(r.loading, path) {
		return nil, problem.At(filepath.Join(path, ChartFile), 0, "this chart's file:// dependencies form a cycle").
			Fix("remove one of the dependencies")
	}
	r.loading = append(r.loading, path)
	defer func() { r.loading = r.loading[:len(r.loading)-1] }()
	r.shared[path] = r.charts[path] != nil
	if !r.shared[path] {
		read, err := r.read(path)
		if err != nil {
			return nil, err
		}
		r.charts[path] = read
	}
	loaded := copyOf(r.charts[path])
	for _, current := range slices.Collect(charts(loaded)) {
		if err := r.addAbsent(current); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

func (r *chartReader) read(path string) (*chart.Chart, error) {
	r.budget = chartloader.NewBudgetedReader(chartloader.MaxDecompressedChartSize, chartloader.MaxChartTarEntryCount)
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
		files, err = readArchive(files[0], r.budget)
		if err != nil {
			return nil, err
		}
	}
	own, subcharts := splitSubcharts(files)
	loaded, err := r.parse(own, path)
	if err != nil {
		return nil, err
	}
	for _, template := range loaded.Templates {
		// An RSA key of 4096 bits takes seconds to make, and no pod's place depends on its type.
		template.Data = bytes.ReplaceAll(template.Data, []byte(`genPrivateKey "rsa"`), []byte(`genPrivateKey "ecdsa"`))
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		subchart, err := r.assemble(subcharts[name], subcharts[name][0].place.Path, depth+1)
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(subchart)
	}
	return loaded, nil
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
