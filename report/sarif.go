package report

import (
	"bytes"
	"compress/gzip"
	"slices"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/internal/finding/fingerprint"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	toolName = "schedlint"
	homePage = "https://github.com/schedlint/schedlint"
)

// The limits of GitHub code scanning.
const (
	sarifResults     = 25_000
	sarifGzippedSize = 10_000_000
	sarifRelated     = 100
	sarifDescription = 1024
)

// sarifNotifications keeps what was skipped from crowding out the results.
const sarifNotifications = 1000

func lintSARIF(result Lint, options Options) ([]byte, error) {
	results := newSARIFConverter(result.Summary, options)
	return limit{
		sarifResults,
		fitsGzipped,
	}.render(
		result.Findings,
		func(kept []Finding, omission string) ([]byte, error) {
			rules := withUndescribed(result.Rules, kept)
			// The run has no automationDetails: they would override the category
			// that the user gives the uploader.
			run := sarif.NewRunWithInformationURI(toolName, homePage)
			run.ColumnKind = new("unicodeCodePoints")
			run.Tool.Driver.Rules = each(rules, sarifRule)
			if options.Version != "" {
				run.Tool.Driver.Version = &options.Version
			}
			run.Invocations = []*sarif.Invocation{sarifInvocation(result, omission, results.repository)}
			results.claimed = map[claim]bool{}
			for i, hash := range fingerprint.Distinct(kept) {
				r := results.convert(kept[i], hash)
				r.RuleIndex = slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == kept[i].Rule })
				run.Results = append(run.Results, r)
			}
			return indentedJSON(sarif.NewReport().AddRun(run))
		},
	)
}

func fitsGzipped(content []byte) bool {
	if len(content) <= sarifGzippedSize {
		return true
	}
	var packed bytes.Buffer
	// The fastest level packs worst, so the uploader's copy is no larger.
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err == nil {
		_, err = packer.Write(content)
	}
	return err == nil && packer.Close() == nil && packed.Len() <= sarifGzippedSize
}

// withUndescribed adds a stand-in for each rule that only a finding names.
func withUndescribed(rules []Rule, findings []Finding) []Rule {
	rules = slices.Clone(rules)
	for _, f := range findings {
		if !slices.ContainsFunc(rules, func(rule Rule) bool { return rule.ID == f.Rule }) {
			rules = append(rules, Rule{ID: f.Rule, Summary: f.Rule, Severities: []Severity{f.Severity}})
		}
	}
	return rules
}

func sarifInvocation(result Lint, omission string, repo repository) *sarif.Invocation {
	invocation := sarif.NewInvocation()
	// Input that did not load is a result. GitHub would drop every result of a
	// run that calls itself unsuccessful.
	invocation.ExecutionSuccessful = new(true)
	notify := func(severity Severity, text string) *sarif.Notification {
		notification := sarif.NewNotification()
		notification.Level, notification.Message = string(severity), sarifMessage(sarifText(text))
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications, notification)
		return notification
	}
	notify(Note, checked(result.Summary))
	if omission != "" {
		notify(Warning, omission)
	}
	for _, remark := range firstLines(result.Remarks) {
		notify(Note, remark)
	}
	for i, skipped := range result.Skipped {
		if i == sarifNotifications {
			notify(Warning, "Not checked: those above, "+andMore(len(result.Skipped)-i))
			break
		}
		notification := notify(Warning, "Not checked: "+gaps([]Skipped{skipped})[0].String())
		if skipped.Path != "" {
			notification.Locations = []*sarif.Location{sarifLocation(Location{Path: skipped.Path}, 0, repo)}
		}
	}
	return invocation
}

func sarifRule(rule Rule) *sarif.ReportingDescriptor {
	descriptor := sarif.NewReportingDescriptor()
	descriptor.ID = &rule.ID
	descriptor.Name = &rule.ID
	descriptor.ShortDescription = &sarif.MultiformatMessageString{
		Text: new(text.Truncate(rule.Summary, sarifDescription)),
	}
	descriptor.FullDescription = &sarif.MultiformatMessageString{
		Text: new(text.Truncate(ruleDescription(rule), sarifDescription)),
	}
	help := ruleHelp(rule)
	descriptor.Help = &sarif.MultiformatMessageString{Text: &help, Markdown: &help}
	descriptor.DefaultConfiguration = sarif.NewReportingConfiguration()
	if len(rule.Severities) > 0 {
		descriptor.DefaultConfiguration.Level = string(rule.Severities[0])
	}
	descriptor.Properties = &sarif.PropertyBag{Tags: []string{"kubernetes", "scheduling"}}
	return descriptor
}
