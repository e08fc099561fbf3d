package manifest

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

var (
	// defaulted is ${VAR:=default}, also with :-, = or -.
	defaulted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+:?[=-]([^{}]*)\}`) })
	// variable is ${VAR}, $(VAR) or $VAR.
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[{(A-Za-z_]`) })
)

// withDefaults gives each placeholder that has a default that value.
func withDefaults(text string) string {
	// A default may itself be a placeholder with a default.
	const deepest = 3
	for i := 0; i < deepest && strings.Contains(text, "${"); i++ {
		text = defaulted().ReplaceAllString(text, "$1")
	}
	return text
}

func (d *decoder) hasPlaceholder(text string) bool {
	return strings.Contains(text, "$") && variable().MatchString(text) ||
		!d.options.Rendered && strings.Contains(text, "{{")
}

// fillPlaceholders returns the scalar with the defaults of its placeholders.
// It returns false if one without a default leaves nothing to decode.
func (d *decoder) fillPlaceholders(node *yaml.Node, want reflect.Type) (*yaml.Node, bool) {
	if !d.hasPlaceholder(node.Value) {
		return node, true
	}
	isText := pointee(want).Kind() == reflect.String
	matters := d.matters()
	filled := &yaml.Node{Kind: yaml.ScalarNode, Value: withDefaults(node.Value)}
	if d.hasPlaceholder(filled.Value) {
		d.blank(matters)
		// A label is left out even so, since its text is no valid value.
		return node, isText && !matters && !slices.Contains(d.path, "labels")
	}
	// Quotes round a placeholder, or in its default, say nothing sure of the
	// type that it ends up with, so the field decides.
	if unquoted := strings.Trim(filled.Value, `"'`); len(unquoted) == len(filled.Value)-2 {
		filled.Value = unquoted
	}
	if isText {
		filled.Style = yaml.DoubleQuotedStyle
		return filled, true
	}
	if !canHold(pointee(want), filled) {
		d.blank(matters)
		return node, false
	}
	return filled, true
}

// canHold reports whether a default suits its field; a placeholder is never a
// fault.
func canHold(want reflect.Type, scalar *yaml.Node) bool {
	trial := decoder{object: &Object{}, options: &Options{}}
	kind := source.TypeOf(scalar)
	return kind == source.Null || trial.typed(scalar, kind, reflect.New(want).Elem())
}

// fillKey is fillPlaceholders for the key of a map.
func (d *decoder) fillKey(key string) (string, bool) {
	if d.options.Live || !d.hasPlaceholder(key) {
		return key, true
	}
	filled := withDefaults(key)
	if !d.hasPlaceholder(filled) {
		return filled, true
	}
	d.path = append(d.path, key)
	d.blank(d.matters())
	d.path = d.path[:len(d.path)-1]
	return key, false
}

// blank records that the value of the field in hand is not known.
func (d *decoder) blank(matters bool) {
	if len(d.path) == 0 {
		return
	}
	field := slices.Clone(d.path)
	d.object.blanks = append(d.object.blanks, field)
	if matters {
		d.object.Unchecked = append(d.object.Unchecked, field)
	}
}

// matters reports whether the field in hand bears on scheduling. Names do not:
// a placeholder in one is kept as text, and still matches its other uses.
func (d *decoder) matters() bool {
	last := ""
	for i, step := range d.path {
		switch step {
		case "annotations", "env", "envFrom", "metrics", "behavior", "volumeMounts", "securityContext", "lifecycle",
			"livenessProbe", "readinessProbe", "startupProbe", "scaleTargetRef", "ownerReferences":
			return false
		case "status":
			return d.object.Ref.Kind == "Node"
		case "labels":
			if i == len(d.path)-2 && isBuildLabel(d.path[i+1]) && !isSelected(d.root, d.path[i+1]) {
				return false
			}
			return i > 1 || slices.Contains([]string{"Pod", "Node", "Namespace", "PersistentVolume"}, d.object.Ref.Kind)
		case "selector",
			"nodeSelector",
			"affinity",
			"nodeAffinity",
			"tolerations",
			"topologySpreadConstraints",
			"overhead",
			"strategy",
			"updateStrategy",
			"schedulingGates",
			"hard",
			"limits",
			"requests",
			"scopeSelector",
			"scopes",
			"allowedTopologies",
			"taints",
			"requirements":
			return !slices.Contains(d.path, "storage")
		}
		if !isIndex(step) {
			last = step
		}
	}
	return slices.Contains(decisiveFields, last)
}

// isBuildLabel spots the labels that a pipeline stamps on pods, such as
// app.kubernetes.io/version. One of them should not keep a workload unchecked.
func isBuildLabel(key string) bool {
	last := key[strings.LastIndexAny(key, "/-._")+1:]
	return slices.Contains([]string{"version", "chart", "commit", "build", "sha", "revision", "tag"}, last)
}

// isSelected reports whether anything below node, other than a set of labels,
// mentions a label's key.
func isSelected(node *yaml.Node, key string) bool {
	for i, child := range node.Content {
		isLabels := node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "labels"
		if !isLabels && (child.Value == key || isSelected(child, key)) {
			return true
		}
	}
	return false
}

var decisiveFields = []string{
	"spec",
	"template",
	"jobTemplate",
	"containers",
	"initContainers",
	"resources",
	"replicas",
	"instances",
	"count",
	"shards",
	"parallelism",
	"completions",
	"suspend",
	"paused",
	"podManagementPolicy",
	"priority",
	"priorityClassName",
	"preemptionPolicy",
	"runtimeClassName",
	"schedulerName",
	"nodeName",
	"hostNetwork",
	"hostPort",
	"restartPolicy",
	"storageClassName",
	"volumeBindingMode",
	"minAvailable",
	"maxUnavailable",
	"unhealthyPodEvictionPolicy",
	"minReplicas",
	"maxReplicas",
	"minReplicaCount",
	"maxReplicaCount",
	"value",
	"globalDefault",
}
