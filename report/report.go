// Package report writes schedlint's results for people, for code hosts and for
// programs. The same result gives the same bytes, and text from users' files
// stays text in every format.
//
// result.go has the three results, and report.go the table of the formats of each.
// A format has a file, or several that share its name. What several formats say
// alike is worded in words.go, summary.go and change.go.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Format names a kind of output, as --format does.
type Format string

// The formats. LintFormats, SimulationFormats and CapacityFormats say which
// result can be written in which.
const (
	Text     Format = "text"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
	Markdown Format = "markdown"
	JUnit    Format = "junit"
	GitLab   Format = "gitlab"
	Short    Format = "short"
	HTML     Format = "html"
)

// Options say how to write a result. The zero value gives text without colour.
type Options struct {
	Format Format
	// Color adds ANSI colours to Text.
	Color bool
	// Width is the columns that the Text of a simulation fits; 0 is 120.
	Width int
	// Version is the tool's, for the formats that name it.
	Version string
	// Dir is the working folder, at which the paths of findings start. It defaults to the process's.
	Dir string
	// Repository is the root folder of the checkout; empty means the working
	// folder. SARIF, GitHub and GitLab give paths relative to it, with
	// symbolic links resolved, and SARIF reads the files to fingerprint lines.
	Repository string
}

// WriteLint writes findings, and what was and was not checked.
func WriteLint(w io.Writer, result Lint, options Options) error {
	return write(w, lintWriters, result, options)
}

// WriteSimulation writes where the pods land.
func WriteSimulation(w io.Writer, result Simulation, options Options) error {
	return write(w, simulationWriters, result, options)
}

// WriteCapacity writes each workload's headroom, and the nodes to add.
func WriteCapacity(w io.Writer, result Capacity, options Options) error {
	return write(w, capacityWriters, result, options)
}

// LintFormats lists the formats that WriteLint takes.
func LintFormats() []Format { return formats(lintWriters) }

// SimulationFormats lists the formats that WriteSimulation takes.
func SimulationFormats() []Format { return formats(simulationWriters) }

// CapacityFormats lists the formats that WriteCapacity takes.
func CapacityFormats() []Format { return formats(capacityWriters) }

// writer renders one kind of result in one format.
type writer[Result any] struct {
	format Format
	render func(Result, Options) ([]byte, error)
}

var lintWriters = []writer[Lint]{
	{Text, lintText},
	{JSON, lintJSON},
	{SARIF, lintSARIF},
	{GitHub, lintGitHub},
	{Markdown, lintMarkdown},
	{JUnit, lintJUnit},
	{GitLab, lintGitLab},
	{Short, lintShort},
	{HTML, lintHTML},
}

var simulationWriters = []writer[Simulation]{
	{Text, simulationText},
	{JSON, simulationJSON},
	{HTML, simulationHTML},
}

var capacityWriters = []writer[Capacity]{
	{Text, capacityText},
	{JSON, capacityJSON},
}

func formats[Result any](writers []writer[Result]) []Format {
	return each(writers, func(w writer[Result]) Format { return w.format })
}

func write[Result any](w io.Writer, writers []writer[Result], result Result, options Options) error {
	format := cmp.Or(options.Format, Text)
	i := slices.Index(formats(writers), format)
	if i < 0 {
		known := each(writers, func(w writer[Result]) string { return string(w.format) })
		return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(known, ", "))
	}
	content, err := writers[i].render(result, options)
	if err == nil {
		_, err = w.Write(content)
	}
	if err != nil {
		return fmt.Errorf("writing the %s report: %w", format, err)
	}
	return nil
}

// each maps items. The result is never nil, so JSON shows it as a list.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// groupBy gathers the items that share a key, in the order in which the keys first occur.
func groupBy[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
	indexOf := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		i, known := indexOf[key]
		if !known {
			i = len(groups)
			indexOf[key] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
