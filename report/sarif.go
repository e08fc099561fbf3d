package report

import (
	"bytes"
	"compress/gzip"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/internal/finding"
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
	converter := newSARIFConverter(result.Summary, options)
	codeScanning := limit{findings: sarifResults, fits: fitsGzipped}
	return codeScanning.render(result.Findings, func(kept []Finding, omission string) ([]byte, error) {
		rules := withUndescribed(result.Rules, kept)
		// The run has no automationDetails: they would override the category
		// that the user gives the uploader.
		run := sarif.NewRunWithInformationURI(toolName, homePage)
		run.ColumnKind = new("unicodeCodePoints")
		run.Tool.Driver.Rules = each(rules, sarifRule)
		if options.Version != "" {
			run.Tool.Driver.Version = &options.Version
		}
		run.Invocations = []*sarif.Invocation{sarifInvocation(result, omission, converter.repository)}
		run.Results = converter.results(kept, rules)
		return indentedJSON(sarif.NewReport().AddRun(run))
	})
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

// sarifInvocation has what is not a finding, as notifications.
func sarifInvocation(result Lint, omission string, repo repository) *sarif.Invocation {
	invocation := sarif.NewInvocation()
	// Input that did not load is a result. GitHub would drop every result of a
	// run that calls itself unsuccessful.
	invocation.ExecutionSuccessful = new(true)
	notify := func(severity finding.Severity, words string) *sarif.Notification {
		notification := sarif.NewNotification()
		notification.Level = string(severity)
		notification.Message = sarifMessage(sarifText(words))
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications, notification)
		return notification
	}
	for _, line := range ChangeLines(result) {
		notify(Note, line)
	}
	notify(Note, checked(result.Summary))
	if omission != "" {
		notify(Warning, omission)
	}
	for _, remark := range firstLines(result.Remarks) {
		notify(Note, remark)
	}
	news, asBefore := foldSkippedInBase(result.Skipped)
	for _, line := range asBefore {
		notify(Warning, "Not checked: "+line)
	}
	shown, more := firstOf(news, sarifNotifications)
	for _, skipped := range shown {
		notification := notify(Warning, "Not checked: "+joinPresent(": ", skippedPlace(skipped), skipped.Reason))
		if skipped.Path != "" {
			notification.Locations = []*sarif.Location{sarifLocation(Location{Path: skipped.Path}, 0, repo)}
		}
	}
	if more > 0 {
		notify(Warning, "Not checked: those above, "+andMore(more))
	}
	return invocation
}
