//go:build differential

package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

const (
	loopback    = "127.0.0.1"
	controllers = "deployment,replicaset,statefulset,daemonset,job,disruption,resourcequota," +
		"persistentvolume-binder,resourceclaim-controller"
	// These plugins wait for controllers that do not run here.
	unusedAdmission = "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: %q, certificate-authority: tls.crt}}]
users: [{name: test, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`

// schedulerConfig has the default profile. Backoff is kept short so that it can be waited out.
const schedulerConfig = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
clientConnection: {kubeconfig: kubeconfig, qps: 5000, burst: 5000}
podMaxBackoffSeconds: 1
`

// servers are the processes of one control plane. They run in folder, which
// holds their data, credentials and logs.
type servers struct {
	folder    string
	processes []*exec.Cmd
}

// startAPI starts etcd and the API server, and says how to reach the latter.
func (s *servers) startAPI(ctx context.Context) (*rest.Config, error) {
	ports, err := freePorts(3)
	if err != nil {
		return nil, err
	}
	api := loopbackURL("https", ports[2])
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return nil, err
	}
	token := rand.Text()
	files := map[string][]byte{
		"tls.crt":        certificate,
		"tls.key":        key,
		"tokens.csv":     []byte(token + ",admin,admin,system:masters\n"),
		"kubeconfig":     fmt.Appendf(nil, kubeconfig, api, token),
		"scheduler.yaml": []byte(schedulerConfig),
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(s.folder, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	etcd := loopbackURL("http", ports[0])
	if err := s.startEtcd(ctx, etcd, loopbackURL("http", ports[1])); err != nil {
		return nil, err
	}
	if err := s.startAPIServer(ctx, etcd, ports[2]); err != nil {
		return nil, err
	}
	return &rest.Config{
		Host:            api,
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		ContentConfig:   rest.ContentConfig{ContentType: runtime.ContentTypeProtobuf},
		WarningHandler:  rest.NoWarnings{},
		QPS:             -1,
	}, nil
}

func loopbackURL(scheme string, port int) string {
	return fmt.Sprintf("%s://%s:%d", scheme, loopback, port)
}

func (s *servers) startEtcd(ctx context.Context, clientURL, peerURL string) error {
	return s.start(ctx, "etcd",
		"--data-dir=etcd",
		"--unsafe-no-fsync",
		"--listen-client-urls="+clientURL,
		"--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL,
		"--initial-advertise-peer-urls="+peerURL,
		"--initial-cluster=default="+peerURL,
	)
}

func (s *servers) startAPIServer(ctx context.Context, etcdURL string, port int) error {
	return s.start(ctx, "kube-apiserver",
		"--etcd-servers="+etcdURL,
		"--bind-address="+loopback,
		"--advertise-address="+loopback,
		fmt.Sprint("--secure-port=", port),
		"--tls-cert-file=tls.crt",
		"--tls-private-key-file=tls.key",
		"--token-auth-file=tokens.csv",
		"--anonymous-auth=false",
		"--service-account-issuer="+loopbackURL("https", port),
		"--service-account-key-file=tls.key",
		"--service-account-signing-key-file=tls.key",
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=127.96.0.0/16",
		"--event-ttl=1m",
		"--enable-priority-and-fairness=false",
		"--disable-admission-plugins="+unusedAdmission,
	)
}

// startControllers starts the scheduler and the controller manager. Neither
// listens on any port.
func (s *servers) startControllers(ctx context.Context) error {
	if err := s.start(ctx, "kube-scheduler", "--config=scheduler.yaml", "--secure-port=0"); err != nil {
		return err
	}
	return s.start(ctx, "kube-controller-manager",
		"--kubeconfig=kubeconfig",
		"--secure-port=0",
		"--leader-elect=false",
		"--kube-api-qps=5000",
		"--kube-api-burst=5000",
		"--pvclaimbinder-sync-period=1s",
		"--controllers="+controllers,
	)
}

func (s *servers) start(ctx context.Context, program string, arguments ...string) error {
	log, err := os.Create(filepath.Join(s.folder, program+".log"))
	if err != nil {
		return err
	}
	process := exec.CommandContext(ctx, program, arguments...)
	process.Dir = s.folder
	process.Stdout = log
	process.Stderr = log
	// Nothing is inherited, so that no proxy or kubeconfig leads elsewhere.
	process.Env = []string{"GOGC=300"}
	dieWithParent(process)
	err = process.Start()
	if err == nil {
		s.processes = append(s.processes, process)
	}
	return errors.Join(err, log.Close())
}

// logTails returns the end of each server's log, for when one fails to start.
func (s *servers) logTails() string {
	const length = 600
	var tails []byte
	for _, process := range s.processes {
		program := process.Args[0]
		if log, err := os.ReadFile(filepath.Join(s.folder, program+".log")); err == nil {
			tails = fmt.Appendf(tails, "\n%s: %s", program, log[max(0, len(log)-length):])
		}
	}
	return string(tails)
}

func (s *servers) stop() error {
	for _, process := range slices.Backward(s.processes) {
		// Both fail only for a process that has ended, which is the aim.
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	return os.RemoveAll(s.folder)
}

func freePorts(count int) (ports []int, err error) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, err
		}
		// Each port is held until all are chosen, so that they differ.
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
