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

// maxDepth bounds how deep subcharts and their archives are nested.
const maxDepth = 16

// chartReader builds the tree of one release's charts.
type chartReader struct {
	*ChartCache
	files   disk.FS
	request Request
	budget  *chartloader.BudgetedReader
	// notFound holds the problem of each dependency that was not found. It counts only if that is enabled.
	notFound map[dependencyID]*problem.Problem
	uses     []remote.Use
	// loading holds the charts that are being loaded, outermost first.
	loading []string
}

// load gives a copy of the chart at path, which the release may change, with its dependencies.
func (r *chartReader) load(path string) (*chart.Chart, error) {
	if slices.Contains(r.loading, path) {
		return nil, problem.At(filepath.Join(path, ChartFile), 0, "this chart's file:// dependencies form a cycle").
			Fix("remove one of the dependencies")
	}
	r.loading = append(r.loading, path)
	defer func() { r.loading = r.loading[:len(r.loading)-1] }()

	cached, isCached := r.charts[path]
	var err error
	if !isCached {
		cached.log = disk.NewLog()
		cached.Chart, err = r.read(r.files.Logging(cached.log), path)
	}
	r.files.Repeat(cached.log)
	if err != nil {
		return nil, err
	}
	r.charts[path] = cached
	loaded := copyChart(cached.Chart)
	// The list is made first, as the charts that the loop adds come with their dependencies.
	for _, current := range slices.Collect(withSubcharts(loaded)) {
		if err := r.addUnvendored(current); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

func (r *chartReader) read(from disk.FS, path string) (*chart.Chart, error) {
	r.budget = chartloader.NewBudgetedReader(chartloader.MaxDecompressedChartSize, chartloader.MaxChartTarEntryCount)
	if from.IsDir(path) {
		files, err := readFolder(from, path)
		if err != nil {
			return nil, err
		}
		return r.assemble(files, path, 0)
	}
	data, err := from.Read(path)
	if err != nil {
		return nil, problem.At(path, 0, "cannot read this chart: %v", err)
	}
	archive := chartFile{data: data, place: Place{Path: path}}
	return r.assemble([]chartFile{archive}, path, 0)
}

// assemble makes a chart of its files, or of its archive. A failure that is the
// fault of no one file is reported at path.
func (r *chartReader) assemble(files []chartFile, path string, depth int) (*chart.Chart, error) {
	if depth > maxDepth {
		return nil, problem.At(path, 0, "subcharts are nested more than %d deep", maxDepth)
	}
	if len(files) == 1 && files[0].isArchive() {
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
		template.Data = withoutHelm4Functions(template.Data)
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
		data, err := normalizedForHelm(file)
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
		r.size += len(file.Data)
	}
	for _, file := range slices.Concat(loaded.Raw, loaded.Templates) {
		r.places[file] = byName[file.Name].place
	}
	return loaded, nil
}

// normalizedForHelm rewrites a file that Helm would misread as it was saved.
func normalizedForHelm(file chartFile) ([]byte, error) {
	switch {
	case file.name == ChartFile, file.name == ValuesFile, file.name == requirementsFile:
		data, err := singleDocument(file.data)
		if err != nil {
			return nil, file.place.blame(tree.Line(err), "%v", err)
		}
		return data, nil
	case file.name == schemaFile, strings.HasPrefix(file.name, "templates/"):
		return []byte(source.Text(file.data)), nil
	}
	return file.data, nil
}

// loadFailure finds the file and the line behind an error of Helm's loader.
func loadFailure(err error, files []chartFile, path string) *problem.Problem {
	name := ChartFile
	if rest, ok := strings.CutPrefix(err.Error(), "cannot load "); ok {
		name, _, _ = strings.Cut(rest, ":")
	}
	index := slices.IndexFunc(files, func(file chartFile) bool { return file.name == name })
	if index < 0 {
		return problem.At(path, 0, "this is not part of a chart: %v", err)
	}
	file := files[index]
	if _, syntaxErr := tree.Parse(file.data); syntaxErr != nil {
		return file.place.blame(tree.Line(syntaxErr), "%v", syntaxErr)
	}
	if _, shapeErr := parseValues(file.data); shapeErr != nil {
		return file.place.blame(0, "%v", shapeErr)
	}
	line := 0
	if _, rest, found := strings.Cut(err.Error(), "chart.metadata."); found {
		key, _, _ := strings.Cut(rest, " ")
		line = tree.LineOf(file.data, source.Field{key})
	}
	return file.place.blame(line, "Helm cannot load the chart: %v", err)
}
