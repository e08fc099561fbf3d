package rootmodule

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/plan"
)

// reader fills in a release from a resource, and reports whether that may install anything.
type reader func(m *module, r *plan.Release, resource terraform.Value) (installs bool)

// readers has those of the resources that put objects in a cluster, by their type.
var readers = func() map[string]reader {
	byType := map[string]reader{
		"helm_release":        (*module).readHelmRelease,
		"kubernetes_manifest": (*module).readManifest,
		"kubectl_manifest":    (*module).readKubectlManifest,
		terraform.ModuleCall:  (*module).readModuleCall,
	}
	for kind := range strings.FieldsSeq("deployment stateful_set daemonset daemon_set job cron_job pod") {
		byType["kubernetes_"+kind] = (*module).readTypedWorkload
		byType["kubernetes_"+kind+"_v1"] = (*module).readTypedWorkload
	}
	return byType
}()

var (
	typedWorkloads = finding.Gap{
		Cause:  "they are written in the blocks of Terraform's Kubernetes provider",
		Remedy: "write them as a kubernetes_manifest, or check a dump of the cluster with --nodes",
	}
	unreadModules = finding.Gap{
		Cause:  "they are installed by a module of Terraform that is not in the repository",
		Remedy: "run terraform get, which downloads it",
	}
	lackingVariables = finding.Gap{
		Cause:  "they depend on values that Terraform is given, or finds out when it applies",
		Remedy: "give the variables with --var-file or --var",
	}
)

func (*module) readTypedWorkload(r *plan.Release, _ terraform.Value) bool {
	r.GiveUp(typedWorkloads, "its blocks are not read")
	return true
}

// installsCharts matches the sources of modules that are known by their name to do so.
var installsCharts = regexp.MustCompile(`helm|addon`)

func (*module) readModuleCall(r *plan.Release, call terraform.Value) bool {
	address := call.Get("source").String()
	r.GiveUp(unreadModules, "the module %s is not read", source.Clip(source.WithoutLogins(address)))
	return installsCharts.MatchString(address)
}

func (m *module) readManifest(r *plan.Release, resource terraform.Value) bool {
	m.addManifests(r, resource.Get("manifest").DataDraft(m.mark))
	return true
}

func (m *module) readKubectlManifest(r *plan.Release, resource terraform.Value) bool {
	m.addManifests(r, resource.Get("yaml_body").TextDraft(m.mark))
	if namespace := resource.Get("override_namespace"); namespace.IsSet() {
		r.Namespace = m.textOf(namespace)
	}
	return true
}

func (m *module) addManifests(r *plan.Release, draft terraform.Draft) {
	documents, err := m.parse(draft)
	if what := m.unknowns.In(draft.Text); err != nil && what != "" {
		r.GiveUp(lackingVariables, "without %s, its manifest does not parse", what)
	} else if err != nil {
		r.Fail(err)
	}
	for _, document := range documents {
		root := document.Root
		whatItIs := cmp.Or(root.Value, source.GetString(root, "kind")) + source.GetString(root, "apiVersion")
		if what := m.unknowns.In(whatItIs); what != "" {
			r.GiveUp(lackingVariables, "without %s, its manifest is not known", what)
		}
		r.Manifests = append(r.Manifests, m.TextOf(root))
	}
}

// textOf has marks for the parts that are not known. It is empty for a value that is not set.
func (m *module) textOf(v terraform.Value) string {
	if text, isKnown := v.Text(); isKnown || !v.IsSet() {
		return text
	}
	return strings.ReplaceAll(v.TextDraft(m.mark).Text, "\n", "")
}
