package report

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/report/internal/linehash"
)

// hashedFileSize is the largest file whose lines are hashed.
const hashedFileSize = 16 << 20

// sarifConverter turns findings into results.
type sarifConverter struct {
	summary    Summary
	repository repository
	// lineHashes caches those of each file.
	lineHashes map[string][]string
	// alerts are those that the results so far will become.
	alerts map[alert]bool
}

// alert is what GitHub tells results apart by.
type alert struct{ rule, path, lineHash string }

func newSARIFConverter(summary Summary, options Options) *sarifConverter {
	return &sarifConverter{summary: summary, repository: newRepository(options), lineHashes: map[string][]string{}}
}

// results may be asked again with fewer findings, if the report is too large.
func (c *sarifConverter) results(findings []Finding, rules []finding.Rule) []*sarif.Result {
	c.alerts = map[alert]bool{}
	results := make([]*sarif.Result, len(findings))
	for i, identity := range finding.Fingerprints(findings) {
		results[i] = c.result(findings[i], identity)
		results[i].RuleIndex = ruleIndex(rules, findings[i].Rule)
	}
	return results
}

func (c *sarifConverter) result(f Finding, identity string) *sarif.Result {
	result := sarif.NewResult()
	result.RuleID = &f.Rule
	result.Level = string(f.Severity)
	result.Locations = []*sarif.Location{sarifLocation(anchor(f), 0, c.repository)}
	result.PartialFingerprints = map[string]string{
		"primaryLocationLineHash": c.lineHash(f, identity),
		"schedlint/v1":            identity,
	}
	lines := []string{sarifText(f.Message)}
	shown, _ := firstOf(f.Related, sarifRelated)
	for _, related := range shown {
		label := relatedLabel(related)
		if related.Location.Path == "" {
			lines = append(lines, sarifText(label))
			continue
		}
		// GitHub shows only the related locations that the message links to.
		location := sarifLocation(related.Location, len(result.RelatedLocations)+1, c.repository)
		if label == "" {
			label = position(related.Location)
		}
		location.Message = sarifMessage(sarifText(label))
		result.RelatedLocations = append(result.RelatedLocations, location)
		lines = append(lines, fmt.Sprintf("[%s](%d)", sarifLinkText(label), location.ID))
	}
	for _, fact := range facts(f, c.summary) {
		lines = append(lines, sarifText(fact.String()))
	}
	result.Message = sarifMessage(strings.Join(lines, "\n"))
	if f.Fix != nil && f.Fix.Manual == "" && len(f.Fix.Replacements) > 0 {
		result.Fixes = []*sarif.Fix{c.fix(f.Fix)}
	}
	return result
}

// lineHash agrees with GitHub's uploader. It falls back on the finding's
// identity where the file cannot be read, and where one rule has two findings
// on a line, which would otherwise become one alert.
func (c *sarifConverter) lineHash(f Finding, identity string) string {
	at := anchor(f)
	// A file that could not be shown may be one that must not be read.
	if f.Rule == finding.LoadError && at.Excerpt == "" {
		return identity
	}
	hashes, known := c.lineHashes[at.Path]
	if !known {
		hashes = hashLines(c.repository.onDisk(at.Path))
		c.lineHashes[at.Path] = hashes
	}
	if at.Line > len(hashes) {
		return identity
	}
	key := alert{rule: f.Rule, path: at.Path, lineHash: hashes[at.Line-1]}
	if c.alerts[key] {
		return identity
	}
	c.alerts[key] = true
	return key.lineHash
}

func hashLines(name string) []string {
	// Opening a pipe for a second time would hang.
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > hashedFileSize {
		return nil
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	return linehash.Lines(string(content))
}

func (c *sarifConverter) fix(fix *finding.Fix) *sarif.Fix {
	converted := sarif.NewFix()
	converted.Description = sarifMessage(sarifText(fix.Title + when(fix.Tradeoff != "", "; trade-off: "+fix.Tradeoff)))
	changes := map[string]*sarif.ArtifactChange{}
	for _, r := range fix.Replacements {
		change := changes[r.Path]
		if change == nil {
			change = &sarif.ArtifactChange{ArtifactLocation: sarifArtifact(r.Path, c.repository)}
			changes[r.Path] = change
			converted.ArtifactChanges = append(converted.ArtifactChanges, change)
		}
		wholeLines := sarif.NewRegion().WithStartLine(r.Line).WithStartColumn(1).WithEndLine(r.EndLine).WithEndColumn(1)
		change.Replacements = append(change.Replacements, &sarif.Replacement{
			DeletedRegion:   wholeLines,
			InsertedContent: &sarif.ArtifactContent{Text: &r.Text},
		})
	}
	return converted
}

func sarifLocation(at Location, id int, repo repository) *sarif.Location {
	line := max(at.Line, 1)
	region := sarif.NewRegion().WithStartLine(line).WithEndLine(line).WithStartColumn(max(at.Column, 1))
	if at.EndColumn > at.Column {
		region.EndColumn = &at.EndColumn
	}
	location := sarif.NewLocation()
	location.ID = id
	location.PhysicalLocation = &sarif.PhysicalLocation{ArtifactLocation: sarifArtifact(at.Path, repo), Region: region}
	return location
}

func sarifArtifact(name string, repo repository) *sarif.ArtifactLocation {
	segments := each(strings.Split(repo.path(name), "/"), url.PathEscape)
	// A colon would make the first segment a scheme.
	return sarif.NewArtifactLocation().WithURI(strings.ReplaceAll(strings.Join(segments, "/"), ":", "%3A"))
}

func sarifMessage(words string) *sarif.Message { return sarif.NewMessage().WithText(words) }

// sarifText keeps text from being read as a placeholder or a link. Brackets
// that cannot form a link stay bare, as in containers[0].
func sarifText(words string) string {
	if strings.Contains(words, "](") {
		return sarifLinkText(words)
	}
	return strings.NewReplacer("{", "{{", "}", "}}").Replace(text.Visible(words))
}

func sarifLinkText(words string) string {
	return strings.NewReplacer("{", "{{", "}", "}}", `\`, `\\`, "[", `\[`, "]", `\]`).Replace(text.Visible(words))
}
