package helm

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	chartloader "helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// chartFile is a file under its name within a chart.
type chartFile struct {
	name  string
	data  []byte
	place Place
}

// folderReader lists a chart's files as Helm does, but through disk.FS, and
// with an end to loops of symbolic links.
type folderReader struct {
	disk  disk.FS
	rules *ignore.Rules
	files []chartFile
	size  int64
}

func readFolder(files disk.FS, dir string) ([]chartFile, error) {
	reader := folderReader{disk: files, rules: ignore.Empty()}
	ignoreFile := filepath.Join(dir, ignore.HelmIgnore)
	if text, err := files.Read(ignoreFile); err == nil {
		reader.rules, err = ignore.Parse(bytes.NewReader(text))
		if err != nil {
			return nil, problem.At(ignoreFile, 0, "Helm cannot use this file: %v", err)
		}
	}
	reader.rules.AddDefaults()
	err := reader.walk(dir, "", nil)
	return reader.files, err
}

func (r *folderReader) walk(dir, prefix string, ancestors []string) error {
	if slices.Contains(ancestors, dir) {
		return nil
	}
	entries, err := r.disk.ReadDir(dir)
	if err != nil {
		return problem.At(dir, 0, "cannot list this folder of a chart: %v", err)
	}
	for _, entry := range entries {
		name := path.Join(prefix, entry.Name())
		file := filepath.Join(dir, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			file = r.disk.Real(file)
		}
		info, err := r.disk.Stat(file)
		switch {
		case err != nil || entry.Name() == ".git" || r.rules.Ignore(name, info):
			continue
		case entry.Type()&fs.ModeSymlink != 0 && r.disk.Fence.Check(file) != nil:
			err = problem.At(
				filepath.Join(dir, entry.Name()),
				0,
				"cannot follow this link of a chart: %v",
				errors.Unwrap(r.disk.Fence.Check(file)),
			)
		case info.IsDir():
			err = r.walk(file, name, append(ancestors, dir))
		case info.Mode().IsRegular():
			err = r.add(name, file, info.Size())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *folderReader) add(name, file string, size int64) error {
	r.size += size
	if r.size > chartloader.MaxDecompressedChartSize {
		return problem.At(
			file,
			0,
			"with this file the chart is larger than Helm's limit of %d MiB",
			chartloader.MaxDecompressedChartSize>>20,
		).
			Fix(
				"list what the chart does not need in .helmignore",
			)
	}
	data, err := r.disk.Read(file)
	if err != nil {
		return problem.At(file, 0, "cannot read this file of a chart: %v", err)
	}
	r.files = append(r.files, chartFile{name, bytes.TrimPrefix(data, []byte("\ufeff")), Place{Path: file}})
	return nil
}

func readArchive(archive chartFile, budget *chartloader.BudgetedReader) ([]chartFile, error) {
	members, err := chartloader.LoadArchiveFilesWithBudget(bytes.NewReader(archive.data), budget)
	if err != nil {
		return nil, problem.At(archive.place.Path, 0, "cannot unpack this chart: %v", err).
			Fix("run helm dependency build, or package it again")
	}
	files := make([]chartFile, len(members))
	for i, member := range members {
		files[i] = chartFile{
			member.Name,
			member.Data,
			Place{archive.place.Path, path.Join(archive.place.Member, member.Name)},
		}
	}
	return files, nil
}

// splitSubcharts parts a chart's own files from those under charts/, which it
// groups by their folder or archive. An archive's file is left with no name.
func splitSubcharts(files []chartFile) (own []chartFile, subcharts map[string][]chartFile) {
	subcharts = map[string][]chartFile{}
	for _, file := range files {
		below, nested := strings.CutPrefix(file.name, "charts/")
		if !nested {
			own = append(own, file)
			continue
		}
		name, rest, inFolder := strings.Cut(below, "/")
		if strings.IndexAny(name, "_.") != 0 && (inFolder || path.Ext(name) == ".tgz") {
			file.name = rest
			subcharts[name] = append(subcharts[name], file)
		}
	}
	return own, subcharts
}
