package rules

import (
	"cmp"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var webhookBlocksOwnPods = rule{
	id:         "webhook-blocks-own-pods",
	summary:    "A webhook that fails closed must admit the pods that serve it.",
	severities: onlyWarning,
	explanation: `
		Once all its pods are gone, as after an outage, nothing is left to admit their replacements, nor any other pod that it
		matches. Someone must then delete the webhook by hand. 'failurePolicy' is 'Fail' by default.

		It is quiet where 'matchConditions', or labels of a namespace that no file defines, may leave those pods out.`,
	example: example{documents: documents(app{namespace: "hooks"}, plain(`
apiVersion: v1
kind: Service
metadata: {name: web, namespace: hooks}
spec: {selector: {app: web}, ports: [{port: 443}]}`), plain(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: pods}
webhooks:
  - name: pods.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: web, namespace: hooks}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    namespaceSelector: #+
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [hooks]}] #+`))},
	check: func(p *pass) {
		for _, object := range p.Objects {
			hooks, ok := object.Value.(*manifest.Webhooks)
			for i := 0; ok && i < len(hooks.Webhooks); i++ {
				hook := &hooks.Webhooks[i]
				at := source.Field{"webhooks"}.Index(i)
				w := p.admittedBy(hook)
				if w == nil || object.Undecided(at.Key("namespaceSelector")) ||
					object.Undecided(at.Key("objectSelector")) {
					continue
				}
				spared := fmt.Sprintf(
					"{key: %s, operator: NotIn, values: [%s]}",
					corev1.LabelMetadataName,
					scalar(w.Ref.Namespace),
				)
				p.report(
					draft{
						at:      fieldRef{object, at.Key("failurePolicy"), "fails closed"},
						related: []fieldRef{named(w, "serves it")},
						message: fmt.Sprintf(
							"the webhook %s must admit the pods of %s, which serve it: once they are all down, none can be created again",
							hook.Name,
							w.Ref,
						),
						remedy: "leave its own namespace out with a namespaceSelector, or its own pods with an objectSelector",
						proposals: propose(
							"leave out namespace "+w.Ref.Namespace,
							"it no longer sees any pod of that namespace",
							appendTo(object, at.Key("namespaceSelector", "matchExpressions"), spared),
						),
					},
				)
			}
		}
	},
}

// admittedBy returns a workload that serves a webhook, if all that do need it to get a pod.
func (p *pass) admittedBy(hook *admissionv1.MutatingWebhook) (server *cluster.Workload) {
	service := hook.ClientConfig.Service
	if service == nil || *cmp.Or(hook.FailurePolicy, new(admissionv1.Fail)) != admissionv1.Fail ||
		len(hook.MatchConditions) > 0 ||
		!slices.ContainsFunc(hook.Rules, seesNewPods) {
		return nil
	}
	matches := func(selector *metav1.LabelSelector, set labels.Set) bool {
		return selector == nil || cluster.Compile(selector).Matches(set)
	}
	ofNamespace, known := p.NamespaceLabels(service.Namespace)
	i := slices.IndexFunc(p.Objects, func(o *manifest.Object) bool {
		return o.Ref == finding.Object{Kind: "Service", Namespace: service.Namespace, Name: service.Name}
	})
	if i < 0 || !matches(hook.NamespaceSelector, ofNamespace) ||
		!known &&
			slices.ContainsFunc(
				cluster.SelectorKeys(hook.NamespaceSelector),
				func(key string) bool { return key != corev1.LabelMetadataName },
			) {
		return nil
	}
	selector := p.Objects[i].Value.(*corev1.Service).Spec.Selector
	for _, w := range p.Matching(&cluster.Scope{Selector: labels.SelectorFromValidatedSet(selector), Namespaces: []string{service.Namespace}}) {
		if len(selector) == 0 || w.Existing || w.Partial || !matches(hook.ObjectSelector, w.Pod.Labels) {
			return nil
		}
		if !w.RunsToCompletion() {
			server = cmp.Or(server, w)
		}
	}
	return server
}

func seesNewPods(rule admissionv1.RuleWithOperations) bool {
	has := func(list []string, wanted ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
	}
	return (slices.Contains(rule.Operations, admissionv1.Create) || slices.Contains(rule.Operations, admissionv1.OperationAll)) &&
		has(rule.APIGroups, "") &&
		has(rule.APIVersions, "v1") &&
		has(rule.Resources, "pods", "*/*") &&
		*cmp.Or(rule.Scope, new(admissionv1.AllScopes)) != admissionv1.ClusterScope
}
