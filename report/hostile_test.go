package report_test

import (
	"encoding/json"
	"encoding/xml"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report"
)

const hostile = "::error::x\n::error::x\r###[error]x ##vso[x] \x1b[2J\u009b\u202e\x00 " +
	"``` </script><img src=x> [x](1) ]]> @all http://x\n# x | *x*"

// poisoned returns a result with hostile in front of every string that a
// user's files could supply.
func poisoned[Result any](result Result) Result {
	poison(reflect.ValueOf(&result).Elem())
	return result
}

func poison(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if value.Type() == reflect.TypeFor[string]() && value.CanSet() {
			value.SetString(hostile + value.String())
		}
	case reflect.Pointer:
		poison(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			poison(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if name := value.Type().Field(i).Name; name != "Rules" && name != "Rule" && name != "Scenario" {
				poison(value.Field(i))
			}
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			value.SetMapIndex(reflect.ValueOf(hostile+key.String()), value.MapIndex(key))
			value.SetMapIndex(key, reflect.Value{})
		}
	}
}

func TestHostileTextStaysTextInALog(t *testing.T) {
	simulation := poisoned(troubledSimulation())
	simulation.Scenario = "drain=" + hostile
	simulation.Clusters[0].Why = append(simulation.Clusters[0].Why, outcome.Why{Pod: "\xff"})
	for name, text := range everyReport(t, poisoned(shopLint()), simulation, poisoned(shopCapacity())) {
		if !utf8.ValidString(text) {
			t.Errorf("%s is not UTF-8", name)
		}
		for _, active := range []string{"\r", "\x1b", "\u009b", "\u202e", "\x00", "##[", "##vso["} {
			if i := strings.Index(text, active); i >= 0 {
				t.Errorf("%s has %q: %.200q", name, active, text[max(i-100, 0):])
			}
		}
		commands := 0
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				commands++
			}
		}
		want := 0
		if name == "lint github" {
			want = len(shopLint().Findings)
		}
		if commands != want {
			t.Errorf("%s has %d workflow commands, want %d", name, commands, want)
		}
	}
}

func TestHostileTextSurvivesJSON(t *testing.T) {
	message := hostile + "\U000e0041"
	var got report.Lint
	written := render(t, lintOf(report.Finding{Message: message}), as(report.JSON))
	if err := json.Unmarshal([]byte(written), &got); err != nil {
		t.Fatal(err)
	}
	if got.Findings[0].Message != message {
		t.Errorf("got %q", got.Findings[0].Message)
	}
}

func TestHostileTextAddsNoLines(t *testing.T) {
	if got := render(t, poisoned(shopLint()), as(report.Short)); strings.Count(got, "\n") != 3 {
		t.Errorf("want a line for each of 3 findings:\n%s", got)
	}
}

func TestHostileTextAddsNoXML(t *testing.T) {
	var got struct {
		Cases []struct {
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(render(t, poisoned(shopLint()), as(report.JUnit))), &got); err != nil {
		t.Fatal(err)
	}
	wantText(t, got.Cases[1].Failure, "</script><img src=x> [x](1) ]]>")
}

func TestHostileTextAddsNoMarkdown(t *testing.T) {
	fence := ""
	for line := range strings.SplitSeq(render(t, poisoned(shopLint()), as(report.Markdown)), "\n") {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.TrimRight(line, "abcdefghijklmnopqrstuvwxyz")
		case fence != "" && strings.Contains(line, fence):
			if line != fence {
				t.Errorf("a code block holds its own fence: %s", line)
			}
			fence = ""
		case fence == "":
			for _, markup := range []string{"<img", "</script", "[x]", "*x*", "``", "@all", "http://", " | "} {
				if strings.Contains(line, markup) || strings.HasPrefix(line, "# x") {
					t.Errorf("%q is live in: %s", markup, line)
				}
			}
		}
	}
	for message, want := range map[string]string{
		"1. x":   `1\. x`,
		"- x":    `\- x`,
		"---":    `\---`,
		"    x":  "x",
		"2 of 5": "2 of 5",
	} {
		wantText(t, render(t, lintOf(report.Finding{Message: message}), as(report.Markdown)), "\n\n"+want+"\n\n")
	}
}

func TestHostileTextAddsNoHTML(t *testing.T) {
	got := render(t, poisoned(shopLint()), as(report.HTML))
	if scripts := strings.Count(got, "</script>"); scripts != 2 || strings.Contains(got, "<img") {
		t.Errorf("the page has markup from the input, and %d scripts", scripts)
	}
}
