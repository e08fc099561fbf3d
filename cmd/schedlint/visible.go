package main

import (
	"strconv"
	"strings"
)

// visibleLine spells out the characters that a terminal would act on.
func visibleLine(text string) string {
	var line strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}

func visibleLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, visibleLine(strings.TrimRight(line, "\r\n")))
	}
	return lines
}
