package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// InCluster is how Argo CD names the cluster that it runs in.
var InCluster = Destination{"in-cluster", "https://kubernetes.default.svc"}

// Is reports whether a name or a server is that of the destination.
func (d Destination) Is(name string) bool {
	d = cmp.Or(d, InCluster)
	return name == d.Name || name == d.Server
}

func (d Destination) String() string { return cmp.Or(d.Name, d.Server, InCluster.Name) }

// cluster is one that a Secret makes known to Argo CD.
type cluster struct {
	Destination
	secret *manifest.Object
}

func (r *resolver) clusters() []cluster {
	var clusters []cluster
	for _, secret := range r.Objects("Secret", "") {
		const label = "argocd.argoproj.io/secret-type"
		if written, _ := secret.Document(); !strings.Contains(written.Text, label) ||
			source.GetString(secret.Node(), "metadata", "labels", label) != "cluster" {
			continue
		}
		_, name, _ := dataOf(secret, "name")
		_, server, _ := dataOf(secret, "server")
		if known := (Destination{name, server}); server != "" &&
			!slices.ContainsFunc(clusters, func(c cluster) bool { return c.Destination == known }) {
			clusters = append(clusters, cluster{known, secret})
		}
	}
	return clusters
}

// argoDestination gives both the name and the server, where a Secret ties them.
func (r *resolver) argoDestination() Destination {
	given := Destination{r.text(spec("destination", "name")), r.text(spec("destination", "server"))}
	if given != (Destination{}) && !InCluster.Is(given.String()) {
		for _, c := range r.clusters() {
			if c.Is(given.String()) {
				given = c.Destination
				break
			}
		}
	}
	if given.Name == InCluster.Name || given.Server == InCluster.Server {
		return Destination{}
	}
	return given
}
