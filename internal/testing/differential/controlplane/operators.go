//go:build differential

package controlplane

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// Operator is a controller that go install builds. Its module also holds its CRDs and its webhooks.
type Operator struct {
	// Group is the API group that it serves, and Program its name on PATH.
	Group, Program string
	Module         string
	crds, webhooks string
	// config is completed by commonConfig. Without one, it takes only the flags.
	config string
	flags  []string
}

// Operators are those whose pods are recorded.
var Operators = []Operator{
	{
		Group:    "jobset.x-k8s.io",
		Program:  "jobset",
		Module:   "sigs.k8s.io/jobset@v0.12.0",
		crds:     "config/components/crd/bases",
		webhooks: "config/components/webhook/manifests.yaml",
		config:   "apiVersion: config.jobset.x-k8s.io/v1alpha1\ninternalCertManagement: {enable: false}",
		flags:    []string{"--metrics-bind-address=0", "--health-probe-bind-address=0"},
	},
	{
		Group:    "leaderworkerset.x-k8s.io",
		Program:  "lws",
		Module:   "sigs.k8s.io/lws@v0.10.0",
		crds:     "config/crd/bases",
		webhooks: "config/webhook/manifests.yaml",
		config:   "apiVersion: config.lws.x-k8s.io/v1alpha1\ninternalCertManagement: {enable: false}",
	},
	{
		Group:   "ray.io",
		Program: "ray-operator",
		Module:  "github.com/ray-project/kuberay/ray-operator@v1.8.0",
		crds:    "config/crd/bases",
		flags: []string{
			"--metrics-addr=0",
			"--health-probe-bind-address=" + loopback + ":0",
			"--enable-leader-election=false",
		},
	},
	{
		Group:    "kueue.x-k8s.io",
		Program:  "kueue",
		Module:   "sigs.k8s.io/kueue@v0.17.8",
		crds:     "config/components/crd/bases",
		webhooks: "config/components/webhook/manifests.yaml",
		// It must manage certificates, or it looks for them under /etc. It serves with those that it finds.
		config: "apiVersion: config.kueue.x-k8s.io/v1beta2\nnamespace: kube-public\n" +
			"integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset]}",
		flags: []string{"--feature-gates=VisibilityOnDemand=false"},
	},
}

const commonConfig = `
kind: Configuration
leaderElection: {leaderElect: false}
metrics: {bindAddress: "0"}
health: {healthProbeBindAddress: "0"}
webhook: {host: %s, port: %d, certDir: .}
`

const kueueSecret = "{apiVersion: v1, kind: Secret, metadata: {name: kueue-webhook-server-cert, namespace: kube-public}}"

// StartOperator installs an operator's CRDs and webhooks, and starts it. It listens on the loopback interface only.
func (p *Plane) StartOperator(ctx context.Context, operator Operator) error {
	folder, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", operator.Module).Output()
	if err != nil {
		return fmt.Errorf("finding %s, which go install must have downloaded: %w", operator.Module, err)
	}
	module := strings.TrimSpace(string(folder))
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	address := loopbackURL("https", ports[0])
	installation, err := p.installationOf(operator, module, address)
	if err != nil {
		return err
	}
	if err := p.Apply(ctx, kueueSecret+"\n---\n"+installation); err != nil {
		return err
	}
	flags := append([]string{"--kubeconfig=kubeconfig"}, operator.flags...)
	if operator.config != "" {
		name := operator.Program + ".yaml"
		config := operator.config + fmt.Sprintf(commonConfig, loopback, ports[0])
		if err := os.WriteFile(filepath.Join(p.servers.folder, name), []byte(config), 0o600); err != nil {
			return err
		}
		flags = append(flags, "--config="+name)
	}
	return p.servers.start(ctx, operator.Program, flags...)
}

// installationOf gives the CRDs and the webhooks, which lead to an address.
func (p *Plane) installationOf(operator Operator, module, address string) (string, error) {
	certificate, err := os.ReadFile(filepath.Join(p.servers.folder, "tls.crt"))
	if err != nil {
		return "", err
	}
	clientConfig := func(path string) *yaml.RNode {
		return yaml.NewMapRNode(&map[string]string{
			"url":      address + path,
			"caBundle": base64.StdEncoding.EncodeToString(certificate),
		})
	}
	objects, err := kio.LocalPackageReader{
		PackagePath:           filepath.Join(module, operator.crds),
		OmitReaderAnnotations: true,
	}.Read()
	for _, crd := range objects {
		err = errors.Join(err, keepStoredVersion(crd, clientConfig("/convert")))
	}
	if operator.webhooks != "" {
		file := filepath.Join(module, operator.webhooks)
		configurations, readErr := kio.LocalPackageReader{PackagePath: file, OmitReaderAnnotations: true}.Read()
		err = errors.Join(err, readErr)
		for _, configuration := range configurations {
			err = errors.Join(err, configuration.SetName(operator.Program), redirect(configuration, clientConfig))
		}
		objects = append(objects, configurations...)
	}
	text, writeErr := kio.StringAll(objects)
	return text, errors.Join(err, writeErr)
}

// keepStoredVersion leaves nothing to convert. Kueue still insists on a webhook for that.
func keepStoredVersion(crd, clientConfig *yaml.RNode) error {
	versions := crd.Field("spec").Value.Field("versions").Value.YNode()
	versions.Content = lists.Filter(versions.Content, func(version *yaml.Node) bool {
		return source.GetString(version, "storage") == "true"
	})
	conversion := yaml.MustParse("{strategy: Webhook, webhook: {conversionReviewVersions: [v1]}}")
	return errors.Join(
		conversion.SetMapField(clientConfig, "webhook", "clientConfig"),
		crd.SetMapField(conversion, "spec", "conversion"),
	)
}

func redirect(configuration *yaml.RNode, clientConfig func(path string) *yaml.RNode) error {
	return configuration.Field("webhooks").Value.VisitElements(func(webhook *yaml.RNode) error {
		path := source.GetString(webhook.YNode(), "clientConfig", "service", "path")
		return webhook.SetMapField(clientConfig(path), "clientConfig")
	})
}

// Apply takes objects of any kind, through kubectl. It tries again while a CRD or a webhook is not yet served.
func (p *Plane) Apply(ctx context.Context, manifests string) error {
	var output []byte
	err := wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		kubectl := exec.CommandContext(ctx, "kubectl", "--kubeconfig=kubeconfig", "--cache-dir=cache", "apply",
			"--server-side", "--force-conflicts", "--filename=-")
		kubectl.Dir = p.servers.folder
		kubectl.Env = []string{}
		kubectl.Stdin = strings.NewReader(manifests)
		said, err := kubectl.CombinedOutput()
		if len(said) > 0 {
			output = said
		}
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("kubectl apply: %w: %s%s", err, output, p.servers.logTails())
	}
	return nil
}
