package sources

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Part is what one file, or one rendering of a chart or an overlay, gave. Units are made of parts.
type Part struct {
	manifest.Result
	// Path is empty for a part that only carries problems and gaps.
	Path string
	// Label, if set, tells the part from others of the same Path. Its unit is named Path[Label].
	Label string
	// Loose is that of the item's Claim.
	Loose bool
	// Inputs are the paths that it is built from, and that are therefore not checked by themselves.
	Inputs discover.Paths
	// Read are further paths that went into it, and that it does not claim.
	Read []string
	// Uses are the remote sources that it asked for.
	Uses []remote.Use

	// Release is set for a chart.
	Release Release
	// Variant is the values file of the chart that it was rendered with, if any.
	Variant Variant
	// Siblings are the repository's charts that may stand in for the chart's remote dependencies.
	Siblings []helm.LocalChart
	// TookOverrides is set for a chart that has been offered the values of the command line.
	TookOverrides bool
	// LacksValues is set for a chart that failed, and that other values may cure.
	LacksValues bool
	// AbsentFile is the file or folder for want of which an overlay failed, if any.
	AbsentFile string
	// GivesValues is set for the files of a tool that may deploy the repository's charts with values.
	GivesValues bool
	// Installation is set for what helmfile, Terraform or Jsonnet gives.
	Installation *Installation
}

// Release is a chart with its values.
type Release struct {
	// ID tells it from any other release.
	ID string
	// Chart is the chart's name, and Templates the folder of its own templates.
	Chart, Templates string
}

// NewPart returns an empty part that claims all that a path is built from.
func (l *Loader) NewPart(path string) *Part { return &Part{Path: path, Inputs: l.Finder.Inputs(path)} }

// UnitName is the name of a unit that holds only this part.
func (l *Loader) UnitName(p *Part) string {
	if p.Label != "" {
		return l.Files.Show(p.Path) + "[" + p.Label + "]"
	}
	return l.Files.Show(p.Path)
}

// IsRelease reports whether the part was rendered from a chart.
func (p *Part) IsRelease() bool { return p.Release.ID != "" }

// IsVariant reports whether the part rests on a values file that was merely found beside its chart.
func (p *Part) IsVariant() bool { return p.Variant.Path != "" }

// IsClaimedBy reports whether something that is built from these inputs takes the part's place.
func (p *Part) IsClaimedBy(inputs discover.Paths) bool { return inputs[cmp.Or(p.Variant.Path, p.Path)] }

// AffectsScheduling reports whether the part has, or has lost, an object that bears on scheduling.
func (p *Part) AffectsScheduling() bool {
	matters := func(object *manifest.Object) bool { return object.Value != nil && object.Ref.Kind != "Namespace" }
	return p.Incomplete || slices.ContainsFunc(p.Objects, matters)
}

func (p *Part) isEmpty() bool { return holdsNothing(p.Result) }

func holdsNothing(result manifest.Result) bool {
	return len(result.Objects)+len(result.Problems)+len(result.Skipped) == 0
}

// Add takes in a result, without the objects that an apply would not send to a cluster.
func (p *Part) Add(result manifest.Result) {
	for _, object := range result.Objects {
		if isApplied(object) {
			p.Objects = append(p.Objects, object)
		}
	}
	p.Problems = append(p.Problems, result.Problems...)
	p.Skipped = append(p.Skipped, result.Skipped...)
	p.Incomplete = p.Incomplete || result.Incomplete
}

// Skip notes something that was left out, and that loses no pods.
func (p *Part) Skip(path, reason string) {
	p.Skipped = append(p.Skipped, finding.Skipped{Path: path, Reason: reason})
}

// Fail adds a load-error to a part, or the failure's Gap if it has one.
func (l *Loader) Fail(p *Part, failure *problem.Problem) {
	failure = l.withSubmodule(failure)
	found := l.Files.Finding(failure)
	p.Incomplete = true
	if failure.Gap != (finding.Gap{}) {
		at := found.Location
		if at != l.Files.Line(failure.Path, failure.Line) {
			at.Excerpt = "" // A masked line helps only to find a slip in it.
		}
		gap := finding.Skipped{Path: at.Path, Location: at, Reason: found.Message, Gap: failure.Gap}
		p.Skipped = append(p.Skipped, gap)
		return
	}
	p.Problems = append(p.Problems, found)
	p.LacksValues = failure.OfValues
	p.AbsentFile = failure.AbsentFile
}

// assume makes every object depend on an assumption, unless that is empty.
func (p *Part) assume(assumption string) {
	if assumption == "" {
		return
	}
	for _, object := range p.Objects {
		object.Assumption = assumption
		object.Certain = nil
	}
}

// Downgrade replaces the load-errors that pick selects with one gap, because they may be no fault
// of the files. The message of the first is appended to the gap's reason.
func (p *Part) Downgrade(gap finding.Skipped, pick func(finding.Finding) bool) {
	isPicked := func(f finding.Finding) bool { return f.Rule == finding.LoadError && pick(f) }
	first := slices.IndexFunc(p.Problems, isPicked)
	if first < 0 {
		return
	}
	failure := p.Problems[first]
	gap.Reason += failure.Message
	gap.Location = cmp.Or(gap.Location, failure.Location)
	if failure.SharedCause == problem.FetchCause {
		gap.Gap = gitops.NotFetched
	}
	p.Problems = lists.Filter(p.Problems, func(f finding.Finding) bool { return !isPicked(f) })
	p.Skipped = append(slices.Clip(p.Skipped), gap)
}

// AnyError makes Downgrade take every load-error.
func AnyError(finding.Finding) bool { return true }

// IsOwnError reports whether a finding is a load-error of the files themselves, as opposed to one
// with a cause that many share, such as sources that have not been fetched.
func IsOwnError(f finding.Finding) bool { return f.Rule == finding.LoadError && f.SharedCause == "" }

// IsOfTemplate reports whether Helm has failed to parse or to run a template.
func IsOfTemplate(f finding.Finding) bool {
	return IsOwnError(f) && strings.Contains(f.Message, " does not render: ")
}

// toolGroups are the API groups of files that configure a tool, and only look like objects.
var toolGroups = []string{
	"schedlint", "kustomize.config.k8s.io", "skaffold", "kind.x-k8s.io",
	"k3d.io", "eksctl.io", "kpt.dev", "backstage.io", "tanka.dev",
}

// unsyncedArgoHooks run on a deletion, on a failure, or never.
var unsyncedArgoHooks = []string{"PreDelete", "PostDelete", "SyncFail", "Skip"}

// isApplied reports whether deploying creates the object. It holds for any format, as the output
// of Helm can be saved or piped.
func isApplied(object *manifest.Object) bool {
	isNameless := object.Value == nil && object.Ref.Name == ""
	isNode := object.Ref.Kind == "Node" && object.Ref.Group == ""
	if isNameless || isNode || slices.Contains(toolGroups, object.Ref.Group) {
		return false
	}
	// Looking at the text first spares parsing most objects again.
	if document, _ := object.Document(); !strings.Contains(document.Text, "/hook") {
		return true
	}
	root := object.Node()
	argoHook := source.GetString(root, "metadata", "annotations", "argocd.argoproj.io/hook")
	return helm.IsApplied(root) && !slices.Contains(unsyncedArgoHooks, argoHook)
}
