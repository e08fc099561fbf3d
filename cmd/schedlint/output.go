package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/report"
)

// standardStream stands for standard input or output wherever a path is expected.
const standardStream = "-"

// output is one report, and the file or standardStream that it goes to.
type output struct {
	format report.Format
	path   string
}

type outputs []output

func (o outputs) include(format report.Format) bool {
	return slices.ContainsFunc(o, func(each output) bool { return each.format == format })
}

func (o outputs) goTo(path string) bool {
	return slices.ContainsFunc(o, func(each output) bool { return filepath.Clean(each.path) == filepath.Clean(path) })
}

func (o outputs) files() (paths []string) {
	for _, each := range o {
		if each.path != standardStream {
			paths = append(paths, each.path)
		}
	}
	return paths
}

// outputs reads --format and -o. The report in --format goes to standard output, unless an -o
// without a format sends it to a file, or an -o sends another report there.
func (in invocation) outputs() (all outputs, err error) {
	given := report.Format(in.flags.format)
	usual := output{format: cmp.Or(given, in.command.formats[0]), path: standardStream}
	printsUsual := true
	for _, value := range in.flags.outputs {
		o := in.parseOutput(value)
		if o.format == "" || o.path == standardStream {
			printsUsual = false
		}
		o.format = cmp.Or(o.format, given, in.formatOfFile(o.path), usual.format)
		switch {
		case o.path == "":
			return nil, usagef("-o %s names no file", value)
		case all.goTo(o.path):
			return nil, usagef("-o sends two reports to %s", o.path)
		}
		all = append(all, o)
	}
	withUsual := append(slices.Clip(all), usual)
	subject := "the format of " + in.command.name
	for _, o := range withUsual {
		if err := checkChoice(subject, string(o.format), in.command.formatNames()); err != nil {
			return nil, err
		}
	}
	if printsUsual {
		return withUsual, nil
	}
	return all, nil
}

// parseOutput leaves the format empty if the value gives none.
func (in invocation) parseOutput(value string) output {
	// Users of kubectl type -o json or -o yaml, and want no file of that name.
	if slices.Contains(in.command.formatNames(), value) || value == "yaml" {
		return output{format: report.Format(value), path: standardStream}
	}
	if format, path, found := strings.Cut(value, "="); found && !looksLikePath(format) {
		return output{format: report.Format(format), path: path}
	}
	return output{path: value}
}

var formatsByExtension = map[string]report.Format{
	".json":  report.JSON,
	".sarif": report.SARIF,
	".html":  report.HTML,
	".md":    report.Markdown,
	".xml":   report.JUnit,
}

// formatOfFile is empty unless the extension is that of one of the command's formats.
func (in invocation) formatOfFile(path string) report.Format {
	format := formatsByExtension[strings.ToLower(filepath.Ext(path))]
	if slices.Contains(in.command.formats, format) {
		return format
	}
	return ""
}

// write makes every report, even if one fails.
func (a *app) write(all outputs, render func(io.Writer, report.Options) error) error {
	_, repository := config.Find(a.dir)
	var errs []error
	for _, o := range all {
		options := report.Options{
			Format:     o.format,
			Version:    currentVersion(),
			Dir:        string(a.dir),
			Repository: repository,
		}
		if o.path == standardStream {
			options.Color = a.wantsColor(a.stdout)
			options.Width = widthOf(a.stdout)
			errs = append(errs, render(a.stdout, options))
		} else {
			errs = append(errs, a.dir.Write(o.path, func(w io.Writer) error { return render(w, options) }))
		}
	}
	return errors.Join(errs...)
}
