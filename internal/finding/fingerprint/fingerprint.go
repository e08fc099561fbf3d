// Package fingerprint forwards to package finding.
package fingerprint

import "github.com/schedlint/schedlint/internal/finding"

// Distinct is finding.Fingerprints.
func Distinct(findings []finding.Finding) []string { return finding.Fingerprints(findings) }
