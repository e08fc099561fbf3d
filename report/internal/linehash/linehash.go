// Package linehash computes the fingerprint by which GitHub code scanning
// follows an alert: a hash of the text from the alert's line on. The uploader
// computes it too, and warns about every result whose value differs.
package linehash

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// These numbers are GitHub's.
const (
	// span is how many UTF-16 code units a hash covers.
	span      = 100
	base      = 37
	endOfFile = 0xffff
)

// Lines returns the fingerprint of each line of a file, the first at index 0.
func Lines(content string) []string {
	// Blanks do not count, and all line ends count alike.
	squeezed := strings.NewReplacer("\r\n", "\n", "\r", "\n", " ", "", "\t", "").Replace(content)
	units := append(utf16.Encode([]rune(squeezed)), endOfFile)
	length := len(units)
	units = append(units, make([]uint16, span)...)

	var fingerprints []string
	seen := map[uint64]int{}
	for start := range length {
		startsLine := start == 0 || units[start-1] == '\n'
		if !startsLine {
			continue
		}
		var hash uint64
		for _, unit := range units[start : start+span] {
			hash = hash*base + uint64(unit)
		}
		seen[hash]++
		fingerprints = append(fingerprints, fmt.Sprintf("%x:%d", hash, seen[hash]))
	}
	return fingerprints
}
