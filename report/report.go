// Package report writes schedlint's results for people, for code hosts and for
// programs. The same result gives the same bytes, and text from users' files
// stays text in every format.
package report

import (
	"cmp"
	"fmt"
	"io"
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
	// Repository is the root folder of the checkout; empty means the working
	// folder. SARIF, GitHub and GitLab give paths relative to it, with
	// symbolic links resolved, and SARIF reads the files to fingerprint lines.
	Repository string
}

// WriteLint writes findings, and what was and was not checked.
func WriteLint(w io.Writer, result Lint, options Options) error {
	return write(w, lintWriters(), result, options)
}

// WriteSimulation writes where the pods land.
func WriteSimulation(w io.Writer, result Simulation, options Options) error {
	return write(w, simulationWriters(), result, options)
}

// WriteCapacity writes each workload's headroom, and the nodes to add.
func WriteCapacity(w io.Writer, result Capacity, options Options) error {
	return write(w, capacityWriters(), result, options)
}

// LintFormats lists the formats that WriteLint takes.
func LintFormats() []Format { return formats(lintWriters()) }

// SimulationFormats lists the formats that WriteSimulation takes.
func SimulationFormats() []Format { return formats(simulationWriters()) }

// CapacityFormats lists the formats that WriteCapacity takes.
func CapacityFormats() []Format { return formats(capacityWriters()) }

// writer renders one kind of result in one format.
type writer[Result any] struct {
	format Format
	render func(Result, Options) ([]byte, error)
}

func lintWriters() []writer[Lint] {
	return []writer[Lint]{
		{Text, lintText}, {JSON, lintJSON}, {SARIF, lintSARIF}, {GitHub, lintGitHub}, {Markdown, lintMarkdown},
		{JUnit, lintJUnit}, {GitLab, lintGitLab}, {Short, lintShort}, {HTML, lintHTML},
	}
}

func simulationWriters() []writer[Simulation] {
	return []writer[Simulation]{{Text, simulationText}, {JSON, simulationJSON}, {HTML, simulationHTML}}
}

func capacityWriters() []writer[Capacity] {
	return []writer[Capacity]{{Text, capacityText}, {JSON, capacityJSON}}
}

func formats[Result any](writers []writer[Result]) []Format {
	return each(writers, func(w writer[Result]) Format { return w.format })
}

func write[Result any](w io.Writer, writers []writer[Result], result Result, options Options) error {
	format := cmp.Or(options.Format, Text)
	for _, candidate := range writers {
		if candidate.format != format {
			continue
		}
		content, err := candidate.render(result, options)
		if err == nil {
			_, err = w.Write(content)
		}
		if err != nil {
			return fmt.Errorf("writing the %s report: %w", format, err)
		}
		return nil
	}
	known := each(writers, func(w writer[Result]) string { return string(w.format) })
	return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(known, ", "))
}

// each maps items. The result is never nil, so JSON shows it as a list.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
