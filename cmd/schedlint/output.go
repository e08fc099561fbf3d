package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/report"
)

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

func (c command) formatNames() []string {
	names := make([]string, len(c.formats))
	for i, format := range c.formats {
		names[i] = string(format)
	}
	return names
}

// outputs reads --format and -o. The report in --format goes to standard output
// unless an -o without a format of its own takes it, or another takes its place.
func (in invocation) outputs() (outputs, error) {
	usual := report.Format(cmp.Or(in.flags.format, string(in.command.formats[0])))
	all, printed := outputs{}, true
	for _, value := range in.flags.outputs {
		o := in.parseOutput(value)
		printed = printed && o.format != "" && o.path != standardStream
		if o.format == "" {
			o.format = cmp.Or(report.Format(in.flags.format), in.formatOfFile(o.path), usual)
		}
		switch {
		case o.path == "":
			return nil, usagef("-o %s names no file", value)
		case slices.ContainsFunc(all, func(other output) bool { return filepath.Clean(other.path) == filepath.Clean(o.path) }):
			return nil, usagef("-o sends two reports to %s", o.path)
		}
		all = append(all, o)
	}
	for _, o := range append(all, output{format: usual}) {
		if err := checkChoice(
			"the format of "+in.command.name,
			string(o.format),
			in.command.formatNames(),
		); err != nil {
			return nil, err
		}
	}
	if printed {
		all = append(all, output{usual, standardStream})
	}
	return all, nil
}

// parseOutput leaves the format empty if the value gives none.
func (in invocation) parseOutput(value string) output {
	// Users of kubectl type -o json, and want no file of that name.
	if slices.Contains(in.command.formatNames(), value) || value == "yaml" {
		return output{report.Format(value), standardStream}
	}
	if format, path, found := strings.Cut(value, "="); found && !strings.ContainsAny(format, `./\`) {
		return output{report.Format(format), path}
	}
	return output{path: value}
}

func (in invocation) formatOfFile(path string) report.Format {
	format := map[string]report.Format{
		".json": report.JSON, ".sarif": report.SARIF, ".html": report.HTML, ".md": report.Markdown, ".xml": report.JUnit,
	}[strings.ToLower(filepath.Ext(path))]
	if slices.Contains(in.command.formats, format) {
		return format
	}
	return ""
}

// write makes every report, even if one fails.
func (a *app) write(all outputs, render func(io.Writer, report.Options) error) error {
	_, repository := config.Find()
	var errs []error
	for _, o := range all {
		options := report.Options{Format: o.format, Version: currentVersion(), Repository: repository}
		if o.path == standardStream {
			options.Color, options.Width = a.colorful(a.stdout), widthOf(a.stdout)
			errs = append(errs, render(a.stdout, options))
			continue
		}
		errs = append(errs, atomicfile.Write(o.path, func(w io.Writer) error { return render(w, options) }))
	}
	return errors.Join(errs...)
}
