package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/terraform"
)

// flags holds the value of every flag, of whichever command.
type flags struct {
	kubeVersion, config, confine string
	nodes, environments          []string

	assignments        []terraform.Assignment
	workspace, cluster string

	values, set, apiVersions, exclude []string
	releaseName, namespace            string
	together                          bool

	cacheDir      string
	fetch, update bool
	noCache       bool
	untrusted     string
	allowedHosts  []string

	minSeverity, failOn     string
	enable, disable         []string
	baseline, writeBaseline string

	fix           string
	diff, suggest bool

	scenarios, then []string
	why             string
	shrink          bool

	base      string
	ifChanged bool

	format, color string
	outputs       []string

	help, version bool
}

// flagGroup is the heading that help lists some flags under.
type flagGroup string

const (
	clusterFlags        flagGroup = "Cluster"
	infrastructureFlags flagGroup = "Infrastructure code"
	settingFlags        flagGroup = "Settings"
	confinementFlags    flagGroup = "Reach"
	inputFlags          flagGroup = "Input"
	remoteFlags         flagGroup = "Remote sources"
	lockFlags           flagGroup = "Lock"
	trustFlags          flagGroup = "Fetching a change"
	findingFlags        flagGroup = "Findings"
	changeFlags         flagGroup = "Change"
	hookFlags           flagGroup = "Hooks"
	editorFlags         flagGroup = "Editor"
	recordFlags         flagGroup = "Adopting"
	fixFlags            flagGroup = "Fixes"
	scenarioFlags       flagGroup = "Scenario"
	planFlags           flagGroup = "Plans"
	outputFlags         flagGroup = "Output"
	generalFlags        flagGroup = "General"
)

var allFlagGroups = []flagGroup{
	clusterFlags,
	infrastructureFlags,
	settingFlags,
	confinementFlags,
	inputFlags,
	remoteFlags,
	lockFlags,
	trustFlags,
	changeFlags,
	hookFlags,
	editorFlags,
	findingFlags,
	recordFlags,
	fixFlags,
	scenarioFlags,
	planFlags,
	outputFlags,
	generalFlags,
}

// usualBaseline is the value of a --write-baseline that names no file. No path can be equal to it.
const usualBaseline = "\x00"

// newFlagSet defines the flags of some groups. In their usage, the name of the
// value stands in backquotes.
func newFlagSet(f *flags, groups ...flagGroup) *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	for _, group := range groups {
		f.define(set, group)
	}
	return set
}

func (f *flags) define(set *pflag.FlagSet, group flagGroup) {
	switch group {
	case clusterFlags:
		set.StringArrayVar(&f.nodes, "nodes", nil, "`PATH` a dump, short form or Terraform; repeatable")
		set.StringSliceVar(&f.environments, "env", nil, "`NAME` only this environment of the config; repeatable")
	case infrastructureFlags:
		set.Func("var-file", "`FILE` Terraform's variables; repeatable", f.addVarFile)
		set.Func("var", "`NAME=VALUE` one of them; repeatable", f.addVar)
		set.StringVar(&f.workspace, "workspace", "", "`NAME` the value of terraform.workspace")
		set.StringVar(&f.cluster, "cluster", "", "`NAME` one of several clusters in the code")
	case settingFlags:
		set.StringVar(&f.kubeVersion, "kube-version", "", "`RELEASE` default: the inventory's, else 1.34")
		set.StringVar(&f.config, "config", "", "`FILE` default: the nearest .schedlint.yaml")
	case confinementFlags:
		set.StringVar(&f.confine, "confine", "", "`DIR` follow nothing out of it; default: the repository")
	case inputFlags:
		set.StringSliceVarP(&f.values, "values", "f", nil, "`FILE` values for charts; repeatable")
		set.StringArrayVar(&f.set, "set", nil, "`KEY=VALUE` a value for charts; repeatable")
		set.StringVar(&f.releaseName, "release-name", "", "`NAME` the release name for charts")
		set.StringVarP(&f.namespace, "namespace", "n", "", "`NAME` for charts, and objects that name none")
		set.StringSliceVar(&f.apiVersions, "api-versions", nil, "`LIST` further APIs that charts can test for")
		set.StringArrayVar(&f.exclude, "exclude", nil, "`GLOB` leave these paths out; repeatable")
		set.BoolVar(&f.together, "together", false, "check all units as one cluster")
		set.StringVar(&f.cacheDir, "cache-dir", "", "`DIR` where remote sources and renders are kept")
		set.BoolVar(&f.noCache, "no-cache", false, "render everything, and keep nothing of it")
	case remoteFlags:
		set.BoolVar(&f.fetch, "fetch", false, "download them first, as the command fetch does")
	case lockFlags:
		set.BoolVar(&f.update, "update", false, "resolve every version range and branch again")
	case trustFlags:
		set.StringVar(&f.untrusted, "untrusted", "", "`[=REV]` logins only for what REV names; default: --base")
		set.Lookup("untrusted").NoOptDefVal = run.NothingTrusted
		set.StringSliceVar(&f.allowedHosts, "allow-host", nil, "`HOST` let a new source use it; repeatable")
	case findingFlags:
		set.StringVar(&f.minSeverity, "min-severity", "", "`LEVEL` show from note, warning (default) or error up")
		set.StringVar(&f.failOn, "fail-on", "", "`LEVEL` exit 1 on note, warning, error (default) or never")
		set.StringSliceVar(&f.enable, "enable", nil, "`RULES` show these even if off or below --min-severity")
		set.StringSliceVar(&f.disable, "disable", nil, "`RULES` turn these off")
		set.StringVar(&f.baseline, "baseline", "", "`FILE` leave out the findings that it records")
	case recordFlags:
		set.StringVar(&f.writeBaseline, "write-baseline", "", "`[FILE]` record today's findings")
		set.Lookup("write-baseline").NoOptDefVal = usualBaseline
	case changeFlags:
		set.StringVar(&f.base, "base", "", "`REV|DIR` what runs now: a git revision, or a folder")
	case hookFlags:
		set.BoolVar(&f.ifChanged, "if-changed", false, "skip the run if the edits can affect no manifest")
	case editorFlags:
		set.Bool("stdio", true, "changes nothing; some editors always pass it")
	case fixFlags:
		set.StringVar(&f.fix, "fix", "", "`[=all]` write verified fixes; all: trade-offs too")
		set.Lookup("fix").NoOptDefVal = "safe"
		set.BoolVar(&f.diff, "diff", false, "print what --fix would write, as a patch")
		set.BoolVar(&f.suggest, "suggest", false, "add verified fixes to the report")
	case scenarioFlags:
		set.StringArrayVar(&f.scenarios, "scenario", nil, "`NAME` what to play: apply, or with --base change")
		set.StringArrayVar(&f.then, "then", nil, "`NAME` what to play next, from there; repeatable")
		set.StringVar(&f.why, "why", "", "`WORKLOAD` each node's filter or scores for one of its pods")
	case planFlags:
		set.BoolVar(&f.shrink, "shrink", false, "also find the nodes that can go")
	case outputFlags:
		set.StringVar(&f.format, "format", "", "`FORMAT`")
		set.StringArrayVarP(&f.outputs, "output", "o", nil, "`[FORMAT=]FILE` write to a file; repeatable")
		set.StringVar(&f.color, "color", "auto", "`[WHEN]` auto (default), always or never")
		set.Lookup("color").NoOptDefVal = "always"
	case generalFlags:
		set.BoolVarP(&f.help, "help", "h", false, "show this help")
		set.BoolVar(&f.version, "version", false, "print the version")
	}
}

func (f *flags) addVarFile(file string) error {
	if file != "" {
		f.assignments = append(f.assignments, terraform.Assignment{File: file})
	}
	return nil
}

// addVar leaves a missing "=" to checkFlag, since pflag's error would show the value, which may be secret.
func (f *flags) addVar(assignment string) error {
	name, value, hasValue := strings.Cut(assignment, "=")
	if !hasValue {
		name = ""
	}
	f.assignments = append(f.assignments, terraform.Assignment{Name: name, Value: value})
	return nil
}

// nodeOptions says how to read infrastructure code.
func (f *flags) nodeOptions() inventory.Input {
	return inventory.Input{Assignments: f.assignments, Workspace: f.workspace, Cluster: f.cluster}
}

// flagChoices lists the values of the flags that take one of a few.
var flagChoices = map[string][]string{
	"min-severity": {"error", "warning", "note"},
	"fail-on":      {"error", "warning", "note", "never"},
	"color":        {"auto", "always", "never"},
	"fix":          {"safe", "all"},
}
