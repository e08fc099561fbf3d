package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/kube"
)

// Summary is a sentence that counts what was found.
func (s *Survey) Summary() string {
	loaded := fmt.Sprintf("objects: %d, charts: %d, overlays: %d", s.objects, len(s.charts), len(s.overlays))
	clusters := fmt.Sprintf("environments: %d, inventories: %d", len(s.environments), len(s.inventories)+len(s.choices))
	return fmt.Sprintf("Found %s, %s, priority classes: %d.", loaded, clusters, len(s.classes))
}

// Config is the text of the config. What is a guess, or would add findings
// that nobody asked for, is commented out.
func (s *Survey) Config() string {
	return strings.Join([]string{
		"# The config of schedlint. Paths are relative to this file.\nversion: 1\n",
		s.nodesSection(),
		s.environmentsSection(),
		s.remotesSection(),
		s.excludeSection(),
		findingsSection,
		s.policySection(),
	}, "\n")
}

const findingsSection = `# A rule's severity is error, warning, note or off; "schedlint rules" lists them.
# rules:
#   single-failure-domain: error
#   priority-too-many-tiers: {max: 8}

# Findings that are accepted, each for a reason.
# ignore:
#   - {rule: budget-blocks-drain, object: "PodDisruptionBudget/db/*", reason: drained by hand}

# To fail only on new findings, record today's with "schedlint --write-baseline".
# baseline: .schedlint-baseline.json
`

func (s *Survey) nodesSection() string {
	const about = `# With the cluster's nodes, every rollout, drain and outage is simulated. They come
# from a folder of Terraform, a file of eksctl or kOps, or a dump:
#   ` + kube.DumpCommand + ` | schedlint inventory > nodes.yaml
`
	spare := s.spareNodes()
	// One cluster of the code may be that of a stage which has no environment.
	isForAll := len(spare) == 1 && len(s.choices) <= 1
	if isForAll {
		return about + "nodes: " + spare[0] + "\n"
	}
	if len(spare) == 0 {
		spare = []string{"nodes.yaml"}
	}
	return about + commented("nodes: "+strings.Join(spare, "\nnodes: "))
}
func (s *Survey) environmentsSection() string {
	const about = "# Each chart and overlay is checked alone, a chart with its default values. An\n" +
		"# environment joins those that share a cluster, and gives them values and nodes.\n"
	if len(s.environments) == 0 {
		return about + commented(s.exampleEnvironment())
	}
	text := "environments:\n"
	for _, e := range s.environments {
		text += environmentText(e)
	}
	switch {
	case s.areClusters:
		return "# One environment for each cluster that Flux or Argo CD deploys to. Give each its\n" +
			"# nodes and its kubeVersion.\n" + text
	case !s.guessesLoad:
		return about + "# These were guessed from file names, and do not load as they stand.\n" + commented(text)
	}
	return about + "# These were guessed from file names.\n" + text
}

func (s *Survey) exampleEnvironment() string {
	sources := slices.Concat(s.charts, s.overlays)
	if len(sources) == 0 {
		sources = []string{"."}
	}
	return "environments:\n  prod:\n    nodes: nodes.yaml\n    sources:\n" + lines("      - path: %s\n", sources)
}

func environmentText(e config.Environment) string {
	text := "  " + scalar(e.Name) + ":\n"
	for _, input := range e.Nodes {
		text += "    nodes: " + nodesText(input) + "\n"
	}
	if e.Destination != "" {
		text += "    destination: " + scalar(e.Destination) + "\n"
	}
	text += "    sources:\n"
	for _, source := range e.Sources {
		text += "      - path: " + scalar(source.Path) + "\n" + lines("        values: [%s]\n", source.Values)
		if source.Environment != "" && source.Environment != e.Name {
			text += "        environment: " + scalar(source.Environment) + "\n"
		}
	}
	return text
}

func (s *Survey) remotesSection() string {
	return "# Remote charts and bases come from \"schedlint fetch\", or from local copies.\n" +
		commented("remotes:\n  - {url: \"oci://registry.example.com/charts/web\", path: vendor/web}\n")
}

// NextCommands says what to run once the config is written.
func (s *Survey) NextCommands(program string) string {
	if s.needsFetch {
		return "'" + program + " fetch' for the remote sources, and '" + program + "'"
	}
	return "'" + program + "'"
}

func (s *Survey) excludeSection() string {
	if len(s.broken) == 0 {
		return "# Paths to leave out, beyond those in .gitignore.\n# exclude: [\"vendor/**\"]\n"
	}
	var paths []string
	for _, file := range s.broken {
		// A chart can only be left out as a whole.
		paths = append(paths, cmp.Or(s.chartOf(file), file))
	}
	return "# These do not load, and fail every run until they are mended or left out.\n" +
		commented("exclude:\n"+lines("  - %s\n", slices.Compact(paths)))
}

func (s *Survey) policySection() string {
	tiers := "    - {name: production, value: 1000000, namespaces: [\"prod-*\"]}\n"
	if len(s.classes) > 0 {
		tiers = ""
	}
	for _, class := range s.classes {
		tiers += fmt.Sprintf("    - {name: %s, value: %d", scalar(class.Name), class.Value)
		if class.PreemptionPolicy != nil {
			tiers += ", preemptionPolicy: " + scalar(string(*class.PreemptionPolicy))
		}
		tiers += "}\n"
	}
	const about = "# The only priority classes allowed, and who may tolerate which taints.\n"
	const taints = "  taints:\n    - {key: nvidia.com/gpu, requiresResource: nvidia.com/gpu}\n"
	return about + commented("policy:\n  tiers:\n"+tiers+taints)
}

// lines writes one line for each value, by a format with one %s.
func lines(format string, values []string) string {
	var text strings.Builder
	for _, value := range values {
		fmt.Fprintf(&text, format, scalar(value))
	}
	return text.String()
}

func commented(text string) string {
	return "# " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n# ") + "\n"
}

// plainScalar matches what needs no quotes, unless YAML would read it as another type.
var plainScalar = regexp.MustCompile(`^([\w./][\w./-]*)?$`)

// scalar writes a name so that YAML reads it as a string, on one line.
func scalar(name string) string {
	if yaml.IsValueNonString(name) || !plainScalar.MatchString(name) {
		return strconv.Quote(name)
	}
	return name
}
