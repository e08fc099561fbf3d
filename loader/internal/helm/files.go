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

// isArchive reports whether the file is a whole packaged chart, and so has no name within it.
func (f chartFile) isArchive() bool { return f.name == "" }

// folderReader lists a chart's files as Helm does, but reads through disk.FS, and
// stops at a loop of symbolic links.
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

// walk adds the files below dir, whose name within the chart is prefix.
func (r *folderReader) walk(dir, prefix string, ancestors []string) error {
	if slices.Contains(ancestors, dir) {
		return nil
	}
	entries, err := r.disk.ReadDir(dir)
	if err != nil {
		return problem.At(dir, 0, "cannot list this folder of a chart: %v", err)
	}
	for _, entry := range entries {
		if err := r.addEntry(dir, prefix, entry, ancestors); err != nil {
			return err
		}
	}
	return nil
}

func (r *folderReader) addEntry(dir, prefix string, entry fs.DirEntry, ancestors []string) error {
	name := path.Join(prefix, entry.Name())
	listed := filepath.Join(dir, entry.Name())
	isLink := entry.Type()&fs.ModeSymlink != 0
	target := listed
	if isLink {
		target = r.disk.Real(listed)
	}
	info, err := r.disk.Stat(target)
	exists := err == nil
	if !exists || entry.Name() == ".git" || r.rules.Ignore(name, info) {
		return nil
	}
	if isLink {
		if err := r.disk.Check(target); err != nil {
			return problem.At(listed, 0, "cannot follow this link of a chart: %v", errors.Unwrap(err))
		}
	}
	switch {
	case info.IsDir():
		return r.walk(target, name, append(ancestors, dir))
	case info.Mode().IsRegular():
		return r.addFile(name, target, info.Size())
	}
	return nil
}

func (r *folderReader) addFile(name, file string, size int64) error {
	r.size += size
	if limit := chartloader.MaxDecompressedChartSize; r.size > limit {
		return problem.At(file, 0, "with this file the chart is larger than Helm's limit of %d MiB", limit>>20).
			Fix("list what the chart does not need in .helmignore")
	}
	data, err := r.disk.Read(file)
	if err != nil {
		return problem.At(file, 0, "cannot read this file of a chart: %v", err)
	}
	const byteOrderMark = "\ufeff"
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	r.files = append(r.files, chartFile{name: name, data: data, place: Place{Path: file}})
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
		place := Place{Path: archive.place.Path, Member: path.Join(archive.place.Member, member.Name)}
		files[i] = chartFile{name: member.Name, data: member.Data, place: place}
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
		isIgnored := strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
		isChart := inFolder || path.Ext(name) == ".tgz"
		if isChart && !isIgnored {
			file.name = rest
			subcharts[name] = append(subcharts[name], file)
		}
	}
	return own, subcharts
}
