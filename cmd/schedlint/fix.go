package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
)

// finishFixes prints the patch of --diff, and says what was and was not fixed.
func (a *app) finishFixes(result run.LintResult) error {
	if a.flags.fix == "" && !a.flags.diff || result.WriteError != nil {
		return result.WriteError
	}
	verb := "Fixed"
	if a.flags.diff {
		verb = "Would fix"
		if err := a.printPatch(result.Changes); err != nil {
			return err
		}
	}
	made := map[string]bool{}
	for _, applied := range result.Applied {
		made[applied.Finding.Rule+applied.Finding.Object.String()] = true
		a.say(
			"%s %s of %s in %s: %s",
			verb,
			applied.Finding.Rule,
			applied.Finding.Object,
			strings.Join(applied.Paths, ", "),
			applied.Fix.Title,
		)
		a.sayCosts(applied.Fix)
	}
	if len(result.Applied) == 0 {
		a.say("No fix to write.")
	}
	for _, f := range result.Report.Findings {
		if f.Fix != nil && (!a.flags.diff || !made[f.Rule+f.Object.String()]) {
			a.sayWhyLeft(f)
		}
	}
	return nil
}

func (a *app) sayCosts(change finding.Fix) {
	if change.Tradeoff != "" {
		a.say("  trade-off: %s", change.Tradeoff)
	}
	for _, warning := range change.NewWarnings {
		a.say("  new warning: %s", warning)
	}
}

func (a *app) sayWhyLeft(f finding.Finding) {
	switch {
	case f.Fix.Manual != "":
		a.say("Left %s of %s to you, because %s: %s", f.Rule, f.Object, f.Fix.Manual, f.Fix.Title)
	case f.Fix.Tradeoff != "" && a.flags.fix != "all":
		a.say("Left %s of %s to --fix=all: %s", f.Rule, f.Object, f.Fix.Title)
	default:
		return
	}
	a.sayCosts(*f.Fix)
	// Under --fix the report shows the change.
	if a.flags.diff && f.Fix.Manual != "" {
		for _, line := range text.Lines(f.Fix.Diff) {
			a.say("    %s", line)
		}
	}
}

func (a *app) printPatch(changes []fix.Change) error {
	made, err := fix.NewPatch(changes)
	if err != nil {
		return err
	}
	if made.Folder != "." {
		a.say("The patch changes files outside the working folder; apply it with: git -C %s apply", made.Folder)
	}
	for _, path := range made.Withheld {
		a.say("The patch leaves out %s, as it would show a line that may be secret; --fix writes that change.", path)
	}
	patch := made.Text
	// A program needs the files' own bytes, and a terminal must not act on them.
	if isTerminal(a.stdout) && patch != "" {
		patch = strings.Join(text.Lines(strings.ReplaceAll(patch, "\x00", "")), "\n") + "\n"
	} else if patch, err = fenced(patch, a.stdout); err != nil {
		return err
	}
	_, err = io.WriteString(a.stdout, patch)
	return err
}

var githubCommand = regexp.MustCompile(`(?m)##\[|(^|\r)\s*::`)

// fenced puts a patch between lines that tell a CI not to obey what is in it. git apply
// and patch pass over those lines. Where a CI has no such line, the patch must go to a file.
func fenced(patch string, out io.Writer) (string, error) {
	if os.Getenv("TF_BUILD") != "" && strings.Contains(patch, "##vso[") ||
		os.Getenv("TEAMCITY_VERSION") != "" && strings.Contains(patch, "enableServiceMessages") {
		if file, ok := out.(*os.File); !ok || !isRegular(file) {
			return "", errors.New("the patch holds a line that this CI would obey; redirect --diff to a file")
		}
	}
	if githubCommand.MatchString(patch) {
		// No patch can hold its own digest.
		patch = fmt.Sprintf("::stop-commands::%x\n%s::%[1]x::\n", sha256.Sum256([]byte(patch)), patch)
	}
	if strings.Contains(patch, "##teamcity[") {
		patch = "##teamcity[disableServiceMessages]\n" + patch + "##teamcity[enableServiceMessages]\n"
	}
	return patch, nil
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
