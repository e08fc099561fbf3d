package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/text"
)

// style is a way to draw text on a terminal. The zero value draws it plainly.
type style []color.Attribute

var (
	bold    = style{color.Bold}
	faint   = style{color.Faint}
	red     = style{color.FgRed}
	yellow  = style{color.FgYellow}
	green   = style{color.FgGreen}
	blue    = style{color.FgBlue, color.Bold}
	alarm   = style{color.FgRed, color.Bold}
	caution = style{color.FgYellow, color.Bold}
	advice  = style{color.FgCyan, color.Bold}
	success = style{color.FgGreen, color.Bold}
)

func severityStyle(severity finding.Severity) style {
	switch severity {
	case Error:
		return alarm
	case Warning:
		return caution
	}
	return advice
}

// span is a piece of text in one style.
type span struct {
	text  string
	style style
}

func (s style) of(words string) span { return span{text: words, style: s} }

func plain(words string) span { return span{text: words} }

func plainf(format string, values ...any) span { return plain(fmt.Sprintf(format, values...)) }

func spaces(count int) span { return plain(strings.Repeat(" ", count)) }

func (s span) width() int { return text.Width(text.Line(s.text)) }

// printer collects the lines of a text report. Everything that it prints goes
// through text.Line, so no caller can forget to.
type printer struct {
	bytes.Buffer
	color bool
	// width, unless 0, is where lines wrap.
	width int
}

// line prints a line, which it wraps if that is too wide.
func (p *printer) line(spans ...span) {
	if p.fits(spans) {
		p.print(spans)
	} else {
		p.printWrapped(spans)
	}
}

func (p *printer) fits(spans []span) bool {
	if p.width == 0 {
		return true
	}
	total := 0
	for _, s := range spans {
		total += s.width()
	}
	return total <= p.width
}

// printWrapped breaks between words, and indents what it carries over.
func (p *printer) printWrapped(spans []span) {
	ownIndent := len(spans[0].text) - len(strings.TrimLeft(spans[0].text, " "))
	indent := min(ownIndent+4, p.width/2)
	var row []span
	used := 0
	for _, s := range spans {
		piece := ""
		for _, word := range strings.SplitAfter(s.text, " ") {
			overflows := used+plain(strings.TrimRight(word, " ")).width() > p.width
			if overflows && used > indent {
				p.print(append(row, s.style.of(strings.TrimRight(piece, " "))))
				row = []span{spaces(indent)}
				used = indent
				piece = ""
			}
			piece += word
			used += plain(word).width()
		}
		row = append(row, s.style.of(piece))
	}
	p.print(row)
}

func (p *printer) print(spans []span) {
	for _, s := range spans {
		safe := text.Line(s.text)
		if p.color && s.style != nil && safe != "" {
			paint := color.New(s.style...)
			paint.EnableColor()
			safe = paint.Sprint(safe)
		}
		p.WriteString(safe)
	}
	p.WriteByte('\n')
}

// endParagraph adds a blank line, unless there is one.
func (p *printer) endParagraph() {
	if p.Len() > 0 && !bytes.HasSuffix(p.Bytes(), []byte("\n\n")) {
		p.WriteByte('\n')
	}
}

// bullets prints a list under a heading, or nothing if it is empty.
func (p *printer) bullets(heading string, items []string) {
	if len(items) > 0 {
		p.line(bold.of(heading))
	}
	for _, item := range items {
		p.line(plain("  - " + item))
	}
}

// columnGap is the least space between two columns of a table.
const columnGap = 2

// table prints rows with their columns aligned. The last cell of a row takes
// no part in that, so it may be long, or stand for several columns.
func (p *printer) table(indent string, rows [][]span) {
	rows = each(rows, withoutEmptyEnd)
	var widths []int
	for _, row := range rows {
		for column, cell := range row[:len(row)-1] {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], cell.width())
		}
	}
	for _, row := range rows {
		spans := []span{plain(indent)}
		for column, cell := range row[:len(row)-1] {
			spans = append(spans, cell, spaces(widths[column]-cell.width()+columnGap))
		}
		p.line(append(spans, row[len(row)-1])...)
	}
}

func withoutEmptyEnd(row []span) []span {
	for len(row) > 1 && row[len(row)-1].text == "" {
		row = row[:len(row)-1]
	}
	return row
}

// headings makes the first row of a table.
func headings(names ...string) []span { return each(names, faint.of) }
