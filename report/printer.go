package report

import (
	"bytes"
	"strings"

	"github.com/fatih/color"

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

func severityStyle(severity Severity) style {
	switch severity {
	case Error:
		return alarm
	case Warning:
		return caution
	}
	return advice
}

// span is a run of text in one style.
type span struct {
	text  string
	style style
}

func (s style) of(text string) span { return span{text, s} }

func bare(text string) span { return span{text: text} }

// printer collects the lines of a text report. Everything that it prints goes
// through text.Line, so no caller can forget to.
type printer struct {
	bytes.Buffer
	color bool
	// width, unless 0, is where lines wrap.
	width int
}

// line wraps between words, and indents what it carries over.
func (p *printer) line(spans ...span) {
	total := 0
	for i := 0; p.width > 0 && i < len(spans); i++ {
		total += spans[i].width()
	}
	if total <= p.width {
		p.print(spans)
		return
	}
	lead := len(spans[0].text) - len(strings.TrimLeft(spans[0].text, " "))
	indent := bare(strings.Repeat(" ", min(lead+4, p.width/2)))
	used := 0
	var row []span
	for _, s := range spans {
		row = append(row, s.style.of(""))
		for _, word := range strings.SplitAfter(s.text, " ") {
			if used+bare(strings.TrimRight(word, " ")).width() > p.width && used > indent.width() {
				row[len(row)-1].text = strings.TrimRight(row[len(row)-1].text, " ")
				p.print(row)
				row, used = []span{indent, s.style.of("")}, indent.width()
			}
			row[len(row)-1].text, used = row[len(row)-1].text+word, used+bare(word).width()
		}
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

// gap ends a paragraph.
func (p *printer) gap() {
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
		p.line(bare("  - " + item))
	}
}

// table prints rows with their columns aligned. The last cell of a row takes
// no part in that, so it may be long, or stand for several columns.
func (p *printer) table(indent string, rows [][]span) {
	var widths []int
	for i, row := range rows {
		for len(row) > 1 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		rows[i] = row
		for column, cell := range row[:len(row)-1] {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], cell.width())
		}
	}
	for _, row := range rows {
		spans := []span{bare(indent)}
		for column, cell := range row[:len(row)-1] {
			spans = append(spans, cell, bare(strings.Repeat(" ", widths[column]-cell.width()+2)))
		}
		p.line(append(spans, row[len(row)-1])...)
	}
}

func (s span) width() int { return text.Width(text.Line(s.text)) }

// headings makes the first row of a table.
func headings(names ...string) []span { return each(names, faint.of) }
