package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	cpuHeading     = "CPU REQUESTED"
	memoryHeading  = "MEMORY REQUESTED"
	devicesHeading = "DEVICES"

	barWidth = 10
	// podsWidth is the room that the last column should have. Without it, the bars are dropped.
	podsWidth    = 22
	minNameWidth = 12
)

// loadRow is a line of the table of nodes: a node, a sum of nodes or a heading.
type loadRow struct {
	name      span
	isHeading bool
	// lostAs is the state of a lost node, which is printed in place of its load.
	lostAs               span
	cpu, memory, devices outcome.Usage
	// pods are ways to say what runs there, the longest first.
	pods []span
}

func headingRow(name string) loadRow { return loadRow{name: blue.of(name), isHeading: true} }

// loadTable fits the table to the width: it shortens the lists of pods, then drops the bars, and then cuts the names.
func (p *printer) loadTable(firstColumn string, rows []loadRow) {
	nameWidth := 0
	for _, row := range rows {
		nameWidth = max(nameWidth, row.name.width())
	}
	bars := barWidth
	if nameWidth+figuresWidth(rows, bars)+podsWidth > p.width {
		bars = 0
	}
	figures := figuresWidth(rows, bars)
	nameWidth = min(nameWidth, max(p.width-figures-podsWidth/2, minNameWidth))
	// withDevices puts that column before the last, if any node has devices.
	withDevices := func(cells []span, devices span) []span {
		if devicesWidth(rows) == 0 {
			return cells
		}
		return slices.Insert(cells, len(cells)-1, devices)
	}
	titles := headings("  "+firstColumn, cpuHeading, memoryHeading, "PODS")
	cells := [][]span{withDevices(titles, headings(devicesHeading)[0])}
	for _, row := range rows {
		switch {
		case row.isHeading:
			cells = append(cells, []span{row.name})
		case row.lostAs.text != "":
			cells = append(cells, []span{cutName(row.name, nameWidth), row.lostAs})
		default:
			name := cutName(row.name, nameWidth)
			pods := firstThatFits(row.pods, p.width-nameWidth-figures)
			line := []span{name, cpuBar(row.cpu, bars), memoryBar(row.memory, bars), pods}
			cells = append(cells, withDevices(line, devicesInUse(row.devices)))
		}
	}
	p.table("", cells)
}

// figuresWidth is that of the columns for CPU, memory and devices, with the gaps around them.
func figuresWidth(rows []loadRow, bars int) int {
	cpu := len(cpuHeading)
	memory := len(memoryHeading)
	for _, row := range rows {
		cpu = max(cpu, cpuBar(row.cpu, bars).width())
		memory = max(memory, memoryBar(row.memory, bars).width())
	}
	return cpu + memory + 3*columnGap + devicesWidth(rows)
}

// devicesWidth includes the gap. It is 0 if no row has devices.
func devicesWidth(rows []loadRow) (width int) {
	for _, row := range rows {
		if row.devices.Allocatable > 0 {
			width = max(width, len(devicesHeading)+columnGap, devicesInUse(row.devices).width()+columnGap)
		}
	}
	return width
}

func devicesInUse(devices outcome.Usage) span {
	if devices.Allocatable == 0 {
		return faint.of("none")
	}
	return plainf("%d of %d", devices.Requested, devices.Allocatable)
}

// cutName keeps the end of a long name, which tells it from the others.
func cutName(name span, width int) span {
	const mark = "  …"
	if runes := []rune(name.text); len(runes) > width {
		kept := width - text.Width(mark)
		name.text = mark + string(runes[len(runes)-kept:])
	}
	return name
}

// firstThatFits falls back on the last.
func firstThatFits(ways []span, width int) span {
	for _, way := range ways {
		if way.width() <= width {
			return way
		}
	}
	return ways[len(ways)-1]
}

func cpuBar(milli outcome.Usage, width int) span { return bar(milli, 1000, "", width) }

func memoryBar(memory outcome.Usage, width int) span {
	if memory.Allocatable >= 10*tebibyte {
		return bar(memory, tebibyte, "Ti", width)
	}
	return bar(memory, gibibyte, "Gi", width)
}

// bar gives "████░░░░░░  38% 1.5/4", or with a width of 0 only the figures.
func bar(usage outcome.Usage, unit float64, suffix string, width int) span {
	share := 0.0
	if usage.Allocatable > 0 {
		share = float64(usage.Requested) / float64(usage.Allocatable)
	}
	requested := amount(float64(usage.Requested) / unit)
	allocatable := amount(float64(usage.Allocatable) / unit)
	words := fmt.Sprintf("%3.0f%% %s/%s%s", share*100, requested, allocatable, suffix)
	if usage.Allocatable == 0 && usage.Requested > 0 {
		words = fmt.Sprintf("   ? %s/?%s", requested, suffix)
	}
	if width > 0 {
		filled := filledCells(share, width)
		words = strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + " " + words
	}
	if share >= 0.9 {
		return yellow.of(words)
	}
	return plain(words)
}

// filledCells makes a bar empty or full only when the resource is.
func filledCells(share float64, width int) int {
	switch {
	case share <= 0:
		return 0
	case share >= 1:
		return width
	}
	rounded := int(share*float64(width) + 0.5)
	return min(max(rounded, 1), width-1)
}
