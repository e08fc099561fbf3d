package gitops

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// cluster is one that Argo CD knows. Only the one that it runs in needs no Secret.
type cluster struct {
	Destination
	secret *manifest.Object
}

// clusters lists those that the loaded Secrets declare.
func (r *resolver) clusters() []cluster {
	var clusters []cluster
	for _, secret := range r.Objects("Secret", "") {
		if !declaresCluster(secret) {
			continue
		}
		r.app.Consulted = append(r.app.Consulted, secret)
		_, name, _ := dataOf(secret, "name")
		_, server, _ := dataOf(secret, "server")
		declared := Destination{Name: name, Server: server}
		isKnown := slices.ContainsFunc(clusters, func(c cluster) bool { return c.Destination == declared })
		if server != "" && !isKnown {
			clusters = append(clusters, cluster{Destination: declared, secret: secret})
		}
	}
	return clusters
}

func declaresCluster(secret *manifest.Object) bool {
	const label = "argocd.argoproj.io/secret-type"
	// Looking at the text first spares parsing every other Secret.
	written, _ := secret.Document()
	return strings.Contains(written.Text, label) &&
		source.GetString(secret.Node(), "metadata", "labels", label) == "cluster"
}

// argoDestination gives both the name and the server, if a Secret ties them together.
func (r *resolver) argoDestination() Destination {
	given := Destination{Name: r.text(spec("destination", "name")), Server: r.text(spec("destination", "server"))}
	if !inCluster.Is(given.String()) {
		for _, known := range r.clusters() {
			if known.Is(given.String()) {
				given = known.Destination
				break
			}
		}
	}
	if given.Name == inCluster.Name || given.Server == inCluster.Server {
		return Destination{}
	}
	return given
}
