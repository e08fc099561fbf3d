package main

import (
	"math"
	"slices"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/report"
)

// command is a subcommand. Parsing, help and completion all derive from it.
type command struct {
	name, summary string
	// operands is their synopsis in the help.
	operands string
	// It takes any number of operands if takesPaths is set, and otherwise up to maxOperands.
	takesPaths  bool
	maxOperands int
	about       string
	examples    []example
	flags       []flagGroup
	formats     []report.Format
	// choices lists what its operand can be, unless that is a file.
	choices func() []string
	run     func(*app) (run.Verdict, error)
}

type example struct{ args, purpose string }

func commands() []command {
	return []command{
		lintCommand(),
		diagnoseCommand(),
		simulateCommand(),
		capacityCommand(),
		fetchCommand(),
		inventoryCommand(),
		lspCommand(),
		rulesCommand(),
		explainCommand(),
		initCommand(),
		completionCommand(),
		versionCommand(),
		helpCommand(),
	}
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func findCommand(name string) (command, bool) {
	for _, c := range commands() {
		if c.name == name {
			return c, true
		}
	}
	return command{}, false
}

func (c command) flagSet() *pflag.FlagSet {
	return newFlagSet(&flags{}, append(slices.Clone(c.flags), generalFlags)...)
}

func (c command) takesFlag(name string) bool { return c.flagSet().Lookup(name) != nil }

func (c command) formatNames() []string {
	names := make([]string, len(c.formats))
	for i, format := range c.formats {
		names[i] = string(format)
	}
	return names
}

func lintCommand() command {
	return command{
		name:       "lint",
		operands:   "[PATH | -]...",
		takesPaths: true,
		run:        (*app).lint,
		summary:    "find pods that will not run, rollouts that hang and drains that block",
		about: `Reads Kubernetes manifests, Helm charts and Kustomize overlays, and says which
pods will stay Pending, which rollouts will hang, which drains will block and
who gets preempted. It needs no cluster, and checks offline. PATH defaults to
the working folder, and - is standard input.

Exit status: 0 nothing at or above --fail-on; 1 findings; 2 the job was not
fully done, as with a usage error or input that does not load.`,
		examples: []example{
			{"", "check everything below this folder"},
			{"--nodes nodes.yaml deploy/", "also play every scenario on these nodes"},
			{"--nodes infra/ --var-file prod.tfvars", "take the nodes from Terraform"},
			{"--base origin/main", "show only what this branch makes worse"},
			{"charts/shop -f prod.yaml -n shop", "check a chart with its values"},
			{"--diff", "show the fixes that --fix would write"},
			{"-o sarif=schedlint.sarif", "write SARIF as well as text"},
		},
		flags: []flagGroup{
			clusterFlags, infrastructureFlags, settingFlags, changeFlags, hookFlags, inputFlags, remoteFlags,
			trustFlags, findingFlags, recordFlags, fixFlags, confinementFlags, outputFlags,
		},
		formats: report.LintFormats(),
	}
}

func diagnoseCommand() command {
	return command{
		name:        "diagnose",
		operands:    "[FILE | -]",
		maxOperands: 1,
		run:         (*app).diagnose,
		summary:     "say why pods of a running cluster are Pending, and what will block a drain",
		about: `Reads the output of

  kubectl get -A -o yaml \
    ` + kube.DumpKinds + `

and says why each Pending pod is Pending, which node comes nearest, and what
would let it run. Then it plays every drain, outage and upgrade on the pods that
run. It needs no repository. Without FILE it reads standard input.

Exit status: 0 nothing at or above --fail-on; 1 findings; 2 the job was not
fully done.`,
		examples: []example{
			{"dump.yaml", "diagnose a saved dump"},
			{"dump.yaml -o map.html", "draw the cluster as it is"},
		},
		flags:   []flagGroup{settingFlags, findingFlags, recordFlags, confinementFlags, outputFlags},
		formats: report.LintFormats(),
	}
}

func simulateCommand() command {
	return command{
		name:       "simulate",
		operands:   "[PATH | -]...",
		takesPaths: true,
		run:        (*app).simulate,
		summary:    "show where the pods land in one scenario",
		about: `Places the pods on the inventory's nodes as the default scheduler would, plays
one scenario, and shows how it ends. The scenarios are:

` + scenarioHelp() + `
A target may be a list, as in drain=n1,n2.

Exit status: 0 everything runs; 1 a workload is Pending, down, refused,
stalled or undrained; 2 the job was not fully done.`,
		examples: []example{
			{"--nodes nodes.yaml deploy/", "see where the pods land"},
			{"--nodes nodes.yaml --scenario fail-zone=a", "see what survives the loss of a zone"},
			{"--scenario fail-node=n1 --then rollout", "deploy while a node is down"},
			{"--nodes nodes.yaml --why web", "see each node's verdict on a pod"},
			{"--nodes nodes.yaml -o map.html", "draw the placement map"},
		},
		flags: []flagGroup{
			scenarioFlags, clusterFlags, infrastructureFlags, settingFlags, changeFlags, inputFlags,
			remoteFlags, trustFlags, confinementFlags, outputFlags,
		},
		formats: report.SimulationFormats(),
	}
}

func capacityCommand() command {
	return command{
		name:       "capacity",
		operands:   "[PATH | -]...",
		takesPaths: true,
		run:        (*app).capacity,
		summary:    "work out each workload's headroom, and the nodes to add",
		about: `Gives the most replicas that fit for each workload, and the fewest nodes to add
so that everything runs, rolls out, reaches its autoscaler's maximum and
survives the loss of any node or zone. With --shrink it also gives the nodes
that can be drained and removed with each of those still met.

Exit status: 0 whatever the answer; 2 the job was not fully done.`,
		examples: []example{
			{"--nodes nodes.yaml deploy/", "measure these manifests"},
			{"--nodes nodes.yaml --shrink", "see how many nodes can be given back"},
			{"--env prod --format json", "measure an environment of the config"},
		},
		flags: []flagGroup{
			planFlags, clusterFlags, infrastructureFlags, settingFlags, inputFlags, remoteFlags,
			trustFlags, confinementFlags, outputFlags,
		},
		formats: report.CapacityFormats(),
	}
}

func fetchCommand() command {
	return command{
		name:       "fetch",
		operands:   "[PATH | -]...",
		takesPaths: true,
		run:        (*app).fetch,
		summary:    "download the remote charts, bases and repositories that the paths name",
		about: `Downloads what the paths name, and what that names in turn, into the cache, and
pins each version in schedlint.lock. Commit the lock: a check uses it and the
cache alone. The cache is --cache-dir, else SCHEDLINT_CACHE, else the user's
cache folder.

Exit status: 0 everything is at hand; 2 something could not be had.`,
		examples: []example{
			{"", "get what this folder needs"},
			{"--update", "move the lock to the newest versions allowed"},
		},
		flags: []flagGroup{
			lockFlags,
			trustFlags,
			clusterFlags,
			infrastructureFlags,
			settingFlags,
			inputFlags,
			confinementFlags,
		},
	}
}

func inventoryCommand() command {
	return command{
		name:        "inventory",
		operands:    "[PATH | -]...",
		maxOperands: math.MaxInt,
		run:         (*app).inventory,
		summary:     "print the nodes of a dump or of infrastructure code as a short inventory",
		about: `Prints whatever --nodes takes in the short form: a folder of Terraform, a plan
or a state, a config of eksctl or kOps, or the output of

  kubectl get -A -o yaml \
    ` + kube.DumpKinds + `

It keeps what scheduling depends on: the nodes, the pods that run on them,
budgets, quotas and volumes. It drops addresses, images, annotations and
environment values, so that the result can be committed. Without PATH it reads
standard input.`,
		examples: []example{
			{"dump.yaml -o nodes.yaml", "shorten a dump"},
			{"infra/ --var-file prod.tfvars", "see the pools that Terraform declares"},
		},
		flags:   []flagGroup{infrastructureFlags, confinementFlags, outputFlags},
		formats: []report.Format{"yaml", report.JSON},
	}
}

func lspCommand() command {
	return command{
		name:       "lsp",
		operands:   "[PATH]...",
		takesPaths: true,
		run:        (*app).serveEditor,
		summary:    "show the findings in an editor, as a language server",
		about: `Speaks the Language Server Protocol on standard input and output. It checks the
editor's folder, or each PATH in it, with the unsaved text of the open files,
and shows their findings. It explains a rule on hover, and offers verified fixes
and ignores as code actions. It writes no file of the project.`,
		examples: []example{
			{"", "the command to give an editor"},
			{"--nodes nodes.yaml", "also place the pods on these nodes"},
		},
		flags: []flagGroup{
			clusterFlags, infrastructureFlags, settingFlags, changeFlags, inputFlags, findingFlags,
			confinementFlags, editorFlags,
		},
	}
}

var textOrJSON = []report.Format{report.Text, report.JSON}

func rulesCommand() command {
	return command{
		name:     "rules",
		run:      (*app).listRules,
		flags:    []flagGroup{confinementFlags, outputFlags},
		formats:  textOrJSON,
		summary:  "list the rules",
		about:    "Lists every rule, with its severities and whether it needs an inventory.",
		examples: []example{{"--format json", "list them with their explanations"}},
	}
}

func explainCommand() command {
	return command{
		name:        "explain",
		operands:    "RULE",
		maxOperands: 1,
		run:         (*app).explain,
		choices:     run.RuleIDs,
		flags:       []flagGroup{confinementFlags, outputFlags},
		formats:     textOrJSON,
		summary:     "explain a rule, with a failing and a corrected example",
		about:       "Says what a rule looks for and why, with a failing and a corrected example.",
		examples:    []example{{"rollout-deadlock", "read about one rule"}},
	}
}

func initCommand() command {
	return command{
		name:    "init",
		run:     (*app).initConfig,
		summary: "write a commented config for this repository",
		about: `Writes .schedlint.yaml in the working folder, from the clusters, charts,
overlays, values files, inventories and priority classes that it finds. It never
overwrites one.`,
		examples: []example{{"", "start a config"}},
	}
}

func completionCommand() command {
	return command{
		name:        "completion",
		operands:    "SHELL",
		maxOperands: 1,
		run:         (*app).completion,
		choices:     shells,
		summary:     "print the completion script for bash, zsh or fish",
		about:       "Prints a script that completes subcommands, flags, rules and environments.",
		examples: []example{
			{"bash >> ~/.bashrc", "bash"},
			{`zsh > "${fpath[1]}/_schedlint"`, "zsh"},
			{"fish > ~/.config/fish/completions/schedlint.fish", "fish"},
		},
	}
}

func versionCommand() command {
	return command{
		name:     "version",
		run:      (*app).printVersion,
		summary:  "print the version",
		about:    "Prints the version, and the Kubernetes releases that it knows.",
		examples: []example{{"", "see which build this is"}},
	}
}

func helpCommand() command {
	return command{
		name:        "help",
		operands:    "[COMMAND]",
		maxOperands: 1,
		run:         (*app).help,
		choices:     commandNames,
		summary:     "show a command's flags and examples",
		about:       "Shows a command's flags and examples, as --help does.",
		examples:    []example{{"simulate", "read about one command"}},
	}
}
