//go:build differential

// Package controlplane runs a real Kubernetes control plane on the loopback
// interface, with stand-ins for the kubelets and for a volume provisioner.
//
// servers.go starts the processes, and objects.go creates and deletes objects on them. watch.go
// mirrors the cluster, and passes each change to history.go, kubelet.go and provisioner.go.
// settle.go waits until nothing more will happen, with the help of probe.go and atrest.go.
// dump.go lists the cluster as kubectl does.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

const startTimeout = 4 * time.Minute

// Plane is one control plane. It plays one case at a time.
type Plane struct {
	Client *kubernetes.Clientset
	// Version is the API server's, such as v1.34.3.
	Version string

	servers servers
	cancel  context.CancelFunc
	live    caches
	// created is what Reset has to delete.
	created []Object

	// probePod is the latest probe pod that the scheduler has tried.
	probePod *corev1.Pod
	// probed carries each such pod from the watch to whoever waits for it.
	probed chan *corev1.Pod
	// lastProbed is the last pod that was sent to probed. Only the watch uses it.
	lastProbed types.UID

	// mutex guards history.
	mutex   sync.Mutex
	history history
}

// Start returns once a pod has passed through the controllers and the
// scheduler. The servers run until Stop is called or the context ends.
func Start(ctx context.Context) (*Plane, error) {
	folder, err := os.MkdirTemp("", "schedlint-control-plane-")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &Plane{
		servers: servers{folder: folder},
		cancel:  cancel,
		probed:  make(chan *corev1.Pod, 1),
		history: newHistory(),
	}
	if err := p.start(ctx); err != nil {
		err = fmt.Errorf("starting the control plane: %w%s", err, p.servers.logTails())
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

// Kubeconfig is the path of a file that leads to this control plane alone.
func (p *Plane) Kubeconfig() string { return filepath.Join(p.servers.folder, "kubeconfig") }

// Stop ends the servers and deletes their data.
func (p *Plane) Stop() error {
	p.cancel()
	return p.servers.stop()
}

func (p *Plane) start(ctx context.Context) error {
	config, err := p.servers.startAPI(ctx)
	if err != nil {
		return err
	}
	p.Client, err = kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	if err := wait.PollUntilContextTimeout(ctx, time.Second/2, startTimeout, false, p.isServing); err != nil {
		return err
	}
	version, err := p.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	p.Version = version.GitVersion
	if err := p.servers.startControllers(ctx); err != nil {
		return err
	}
	if err := p.watch(ctx); err != nil {
		return err
	}
	return p.installProbe(ctx)
}

func (p *Plane) isServing(ctx context.Context) (bool, error) {
	_, readyErr := p.Client.Discovery().RESTClient().Get().AbsPath("/readyz").DoRaw(ctx)
	_, namespaceErr := p.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	return readyErr == nil && namespaceErr == nil, nil
}
