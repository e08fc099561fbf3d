// Package finding holds what rules produce and reports print.
package finding

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// The rules that the tool itself raises, outside the catalogue's checks.
const (
	LoadError    = "load-error"
	DuplicateKey = "duplicate-key"
	UnusedIgnore = "unused-ignore"
	NotChecked   = "not-checked"
	// DiskTypeUnsupported is also raised by a check of the catalogue.
	DiskTypeUnsupported = "disk-type-unsupported"
)

// How a finding differs from those of the base.
const (
	New   = "new"
	Worse = "worse"
)

// Finding is one fault, with its cause, its consequence and its remedy.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
	// Scenario says when the fault bites, such as "admission" or "drain=n1".
	Scenario string `json:"scenario,omitempty"`
	// Targets lists the nodes or zones over which equal results were folded.
	Targets []string `json:"targets,omitempty"`
	Unit    string   `json:"unit,omitempty"`
	// Units lists every unit that has the finding, when there are several.
	Units  []string `json:"units,omitempty"`
	Object Object   `json:"object,omitzero"`
	// Field is the path of the value at fault within Object.
	Field    string          `json:"field,omitempty"`
	Location source.Location `json:"location"`
	// Label is a few words to print under the excerpt of Location.
	Label   string    `json:"label,omitempty"`
	Related []Related `json:"related,omitempty"`
	// Size counts the pods that suffer, where that is known.
	Size int `json:"size,omitempty"`
	// Change is New or Worse if there is a base to compare with.
	Change string `json:"change,omitempty"`
	// Scheduler is the sentence that the Pending pod's events would show.
	Scheduler string `json:"scheduler,omitempty"`
	// Assumption is what it rests on, if anything. It is among Related too.
	Assumption string `json:"assumption,omitempty"`
	// Fix is set only when fixes were asked for and one was verified.
	Fix *Fix `json:"fix,omitempty"`

	// IsByChance is nil unless a change leaves the object as it was. It reports whether the finding depends only on
	// where pods happen to land. That takes further simulations, so it is asked only of a finding that seems new.
	IsByChance func() bool `json:"-"`
	// WarnsIfNew is set for a note that is a warning if a change brings it about.
	WarnsIfNew bool `json:"-"`
	// Unlocated is set until Locate has been called. Location then has only its path.
	Unlocated *FieldRefs `json:"-"`
	// Proposals are edits that may mend it, the preferred one first. They are not yet verified.
	Proposals []Proposal `json:"-"`
	// SharedCause is equal for findings that are shown as one. It reads on from their
	// number: "charts do not render". It is empty for a finding that stands alone.
	SharedCause string `json:"-"`
	// Members is how many of the last related places are findings that this one stands for.
	Members int `json:"-"`
}

// IsDeployScenario reports whether a scenario happens whenever the manifests are deployed,
// unlike a drain or an outage.
func IsDeployScenario(scenario string) bool {
	return scenario == "admission" || scenario == "apply" || scenario == "rollout"
}

// UnitsOf lists the units that have a finding.
func UnitsOf(f Finding) []string {
	if len(f.Units) > 0 || f.Unit == "" {
		return f.Units
	}
	return []string{f.Unit}
}

// Related is another side of a finding: a second line, or another object that
// causes or suffers the fault.
type Related struct {
	Message  string          `json:"message"`
	Object   Object          `json:"object,omitzero"`
	Location source.Location `json:"location,omitzero"`
}

// Object identifies a Kubernetes object. Namespace is empty for cluster-scoped
// kinds, and Group for the core group.
type Object struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String gives the form used in messages: "Deployment shop/web".
func (o Object) String() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// Compare orders objects by namespace, kind, name and group.
func (o Object) Compare(other Object) int {
	return cmp.Or(
		strings.Compare(o.Namespace, other.Namespace),
		strings.Compare(o.Kind, other.Kind),
		strings.Compare(o.Name, other.Name),
		strings.Compare(o.Group, other.Group),
	)
}

// Skipped is something that was not checked, and why.
type Skipped struct {
	// Path is empty when the gap concerns the whole run.
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Object Object `json:"object,omitzero"`
	// Rule is set if only that rule has no verdict on the object.
	Rule string `json:"rule,omitempty"`
	// InBase is set if the base has left it unchecked too, and the change does not touch it.
	InBase bool `json:"inBase,omitempty"`
	// Gap and Location are set if it makes pods, and so draws not-checked.
	Gap      Gap             `json:"-"`
	Location source.Location `json:"-"`
}

// Gap is a reason for which pods go unchecked.
type Gap struct {
	// Cause holds for any number of sources, such as "they are rendered by a plugin".
	Cause  string
	Remedy string
}

// Rule describes a check, for `explain`, the reference and SARIF help.
type Rule struct {
	ID string `json:"id"`
	// Group is the heading that the rule is listed under.
	Group   string `json:"group"`
	Summary string `json:"summary"`
	// Explanation is Markdown that also reads well as plain text.
	Explanation string `json:"explanation"`
	// Severities are those the rule can give, the gravest first.
	Severities     []Severity `json:"severities"`
	NeedsInventory bool       `json:"needsInventory"`
	Example        Example    `json:"example"`
}

// Example is a manifest that draws a rule's finding, and its correction.
type Example struct {
	// Base is what runs before either manifest, for a rule that needs --base.
	Base      string `json:"base,omitempty"`
	Failing   string `json:"failing"`
	Corrected string `json:"corrected"`
	// Inventory and Config hold the files that both are checked with, if any.
	Inventory   string `json:"inventory,omitempty"`
	Config      string `json:"config,omitempty"`
	KubeVersion string `json:"kubeVersion,omitempty"`
}
