package integration

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The helpers here play the part of GitHub's runner.

// action is what the tests read of action.yml.
type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type step struct {
	ID, Name, Run string
	Env           map[string]string
}

// stepResult is what a runner would keep of a step.
type stepResult struct {
	result
	outputs map[string]string
	summary string
}

func (s stepResult) wantOutputs(t *testing.T, outputs map[string]string) {
	t.Helper()
	for name, want := range outputs {
		if s.outputs[name] != want {
			t.Errorf("the output %s is %q, want %q", name, s.outputs[name], want)
		}
	}
}

// runScript runs a step's script as the runner does.
func runScript(t *testing.T, workspace, script string, environment ...string) stepResult {
	t.Helper()
	need(t, "bash")
	temp := write(t, filepath.Join(t.TempDir(), `runner's "temp"`), map[string]string{"output": "", "summary": ""})
	runner := []string{
		"GITHUB_ACTIONS=true",
		"GITHUB_ACTION_PATH=" + root,
		"GITHUB_WORKSPACE=" + workspace,
		"GITHUB_OUTPUT=" + temp + "/output",
		"GITHUB_STEP_SUMMARY=" + temp + "/summary",
		"GITHUB_BASE_REF=",
		"GITHUB_EVENT_NAME=",
		"RUNNER_TEMP=" + temp,
		"RUNNER_OS=Linux",
		"RUNNER_ARCH=X64",
	}
	command := []string{"bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script}
	ended := run(t, workspace, append(runner, environment...), command...)
	outputs := map[string]string{}
	for line := range strings.Lines(read(t, temp, "output")) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[name] = value
	}
	return stepResult{result: ended, outputs: outputs, summary: read(t, temp, "summary")}
}

var inputReference = regexp.MustCompile(`inputs\.([a-z-]+)`)

// runAction runs the step of action.yml that checks, with its env filled from the inputs.
func runAction(t *testing.T, workspace string, inputs map[string]string, environment ...string) stepResult {
	t.Helper()
	definition := decode[action](t, read(t, root, "action.yml"))
	values := map[string]string{}
	for name, input := range definition.Inputs {
		values[name] = input.Default
	}
	values["binary"] = schedlint(t)
	maps.Copy(values, inputs)
	lint := definition.Runs.Steps[slices.IndexFunc(definition.Runs.Steps, func(s step) bool { return s.ID == "lint" })]
	for variable, expression := range lint.Env {
		input := inputReference.FindStringSubmatch(expression)[1]
		environment = append(environment, variable+"="+values[input])
	}
	ended := runScript(t, workspace, lint.Run, environment...)
	for name, output := range definition.Outputs {
		_, isSet := ended.outputs[name]
		isPassedOn := output.Value == "${{ steps."+lint.ID+".outputs."+name+" }}"
		if !isSet || !isPassedOn {
			t.Errorf("the output %s is not set", name)
		}
	}
	return ended
}
