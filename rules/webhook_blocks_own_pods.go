package rules

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
)

var webhookBlocksOwnPods = rule{
	id:         "webhook-blocks-own-pods",
	summary:    "A webhook that fails closed must admit the pods that serve it.",
	severities: onlyWarning,
	explanation: `
		Once all of the webhook's pods are gone, for example after an outage, nothing is left to admit their
		replacements, or any other pod that it matches. Someone must then delete the webhook by hand. 'failurePolicy'
		is 'Fail' by default.

		If 'matchConditions', or the labels of a namespace that no file defines, may exclude those pods, the webhook
		is listed under "Not checked" instead.`,
	example: example{documents: documents{app{namespace: "hooks"}, plain(`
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
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [hooks]}] #+`)}},
	check: checkWebhooks,
}

func checkWebhooks(p *pass) {
	for _, object := range p.Objects {
		configuration, ok := object.Value.(*manifest.Webhooks)
		if !ok {
			continue
		}
		for i := range configuration.Webhooks {
			checkWebhook(p, object, source.Field{"webhooks"}.Index(i), &configuration.Webhooks[i])
		}
	}
}

func checkWebhook(p *pass, object *manifest.Object, at source.Field, hook *admissionv1.MutatingWebhook) {
	if hook.ClientConfig.Service == nil || !blocksPodsWhenDown(hook) || !coversOwnNamespace(p, hook) {
		return
	}
	server := blockedServer(p, hook)
	if server == nil {
		return
	}
	const tradeoff = "the webhook no longer sees any pod in that namespace"
	namespace := server.Ref.Namespace
	exclusion := fmt.Sprintf("{key: %s, operator: NotIn, values: [%s]}",
		corev1.LabelMetadataName, yamlString(namespace))
	edit := appendTo(object, at.Key("namespaceSelector", "matchExpressions"), exclusion)
	message := fmt.Sprintf("webhook %s is served by %s and must also admit its pods, "+
		"so if they all go down, none can be recreated",
		hook.Name, server.Ref)
	p.reportUnless(possibleExemption(p, object, at, hook), draft{
		at:        inObject(object, at.Key("failurePolicy"), "fails closed"),
		related:   []fieldRef{nameOf(server, "serves the webhook")},
		message:   message,
		remedy:    "exclude its own namespace with a namespaceSelector, or its own pods with an objectSelector",
		proposals: propose("exclude namespace "+namespace, tradeoff, edit),
	})
}

// blocksPodsWhenDown reports whether a webhook fails closed, and is called for the new pods that it selects.
func blocksPodsWhenDown(hook *admissionv1.MutatingWebhook) bool {
	failsClosed := hook.FailurePolicy == nil || *hook.FailurePolicy == admissionv1.Fail
	return failsClosed && slices.ContainsFunc(hook.Rules, matchesPodCreation)
}

func matchesPodCreation(r admissionv1.RuleWithOperations) bool {
	isPods := includes(r.Resources, "pods") || includes(r.Resources, "*/*")
	isCoreV1 := includes(r.APIGroups, "") && includes(r.APIVersions, "v1")
	isNamespaced := r.Scope == nil || *r.Scope != admissionv1.ClusterScope
	return includes(r.Operations, admissionv1.Create) && isCoreV1 && isPods && isNamespaced
}

// includes reports whether a list of a webhook's rule has a value, or the wildcard.
func includes[T ~string](list []T, value T) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}

// coversOwnNamespace reports whether a webhook selects the namespace of its Service, by the labels that are known.
func coversOwnNamespace(p *pass, hook *admissionv1.MutatingWebhook) bool {
	namespaceLabels, _ := p.NamespaceLabels(hook.ClientConfig.Service.Namespace)
	return webhookSelects(hook.NamespaceSelector, namespaceLabels)
}

// possibleExemption says what may yet keep a webhook from being called for its own pods, or is empty.
func possibleExemption(p *pass, object *manifest.Object, at source.Field, hook *admissionv1.MutatingWebhook) string {
	// Of a namespace that no file defines, only the label with its name is known.
	_, isDefined := p.NamespaceLabels(hook.ClientConfig.Service.Namespace)
	isNameLabel := func(key string) bool { return key == corev1.LabelMetadataName }
	isPartial := func(w *cluster.Workload) bool { return w.Partial }
	selectsByLabels := len(selectors.Keys(hook.ObjectSelector)) > 0

	switch {
	case len(hook.MatchConditions) > 0:
		return "its matchConditions may exclude its own pods"
	case object.Undecided(at.Key("namespaceSelector")) || object.Undecided(at.Key("objectSelector")):
		return "a selector holds a placeholder"
	case !isDefined && !lists.All(selectors.Keys(hook.NamespaceSelector), isNameLabel):
		return "a label may exclude its own namespace, which no file defines"
	case selectsByLabels && slices.ContainsFunc(workloadsBehind(p, hook.ClientConfig.Service), isPartial):
		return "an operator may add a label that excludes its own pods"
	}
	return ""
}

// webhookSelects takes an absent selector to match everything.
func webhookSelects(selector *metav1.LabelSelector, objectLabels labels.Set) bool {
	return selector == nil || selectors.Compile(selector).Matches(objectLabels)
}

// blockedServer returns the first workload that serves a webhook, if the webhook selects the pods of all
// that do. Otherwise it returns nil.
func blockedServer(p *pass, hook *admissionv1.MutatingWebhook) (server *cluster.Workload) {
	for _, w := range workloadsBehind(p, hook.ClientConfig.Service) {
		if w.Existing || !webhookSelects(hook.ObjectSelector, w.Pod.Labels) {
			return nil
		}
		if server == nil && !w.RunsToCompletion() {
			server = w
		}
	}
	return server
}

// workloadsBehind lists the workloads that a Service of the unit selects.
func workloadsBehind(p *pass, service *admissionv1.ServiceReference) []*cluster.Workload {
	ref := finding.Object{Kind: "Service", Namespace: service.Namespace, Name: service.Name}
	i := slices.IndexFunc(p.Objects, func(o *manifest.Object) bool { return o.Ref == ref })
	if i < 0 {
		return nil
	}
	selector := p.Objects[i].Value.(*corev1.Service).Spec.Selector
	if len(selector) == 0 {
		return nil
	}
	return p.Matching(&selectors.Scope{
		Selector:   labels.SelectorFromValidatedSet(selector),
		Namespaces: []string{service.Namespace},
	})
}
