package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// target is the cluster that a unit is deployed to.
type target struct {
	// nodes names the inventory, which is nil if it is not named or broken.
	nodes     string
	inventory *manifest.Inventory
	version   kube.Version
	// stated is the version, unless that is assumed.
	stated string
}

func (w *workspace) clusterOf(unit *manifest.Unit) target {
	if c, isEnvironment := w.clusters[unit.Name()]; isEnvironment {
		return c
	}
	return w.clusters[""]
}

// readClusters reads that of each environment, and that of the other units.
func (w *workspace) readClusters(environments []string) (err error) {
	for _, name := range environments {
		w.clusters[name], err = w.readCluster(w.Config.Environments[name])
		if err != nil {
			return err
		}
	}
	// If the user has selected one environment, everything is checked on its cluster.
	if len(w.Environments) == 1 && len(environments) == 1 {
		w.clusters[""] = w.clusters[environments[0]]
		return nil
	}
	w.clusters[""], err = w.readCluster(config.Environment{})
	if err == nil && !w.namesAnyNodes() && w.NodeOptions.Cluster != "" {
		return errors.New("--cluster says how to read --nodes, which is not given")
	}
	return err
}

// readCluster takes each setting from the command line, else the environment, else the top of the config.
func (w *workspace) readCluster(environment config.Environment) (c target, err error) {
	inputs := w.nodeInputs(environment)
	options := w.NodeOptions
	if !slices.ContainsFunc(inputs.Paths(), w.Dir.IsDir) {
		options = inventory.Input{Cluster: options.Cluster} // The variables can only be for the sources.
	}
	inputs = inputs.With(options)
	c.nodes = inputs.String()
	c.inventory, err = w.readInventory(inputs)
	if err != nil {
		return c, err
	}

	version := cmp.Or(w.Load.KubeVersion, environment.KubeVersion, w.Config.KubeVersion)
	isOfInventory := version == "" && c.inventory != nil
	if isOfInventory {
		version = c.inventory.KubeVersion
	}
	c.version, err = kube.ParseVersion(version)
	if err != nil {
		return c, err
	}
	if version != "" {
		c.stated = c.version.String()
	}
	if isOfInventory {
		w.remarkOnUnknownKubelets(c)
	}
	return c, nil
}

// remarkOnUnknownKubelets says so if a dump's nodes run a release that schedlint does not know.
// The dump has then been given the nearest known one.
func (w *workspace) remarkOnUnknownKubelets(c target) {
	if c.version != kube.Oldest && c.version != kube.Newest {
		return
	}
	for _, object := range c.inventory.Objects {
		node, isNode := object.Value.(*corev1.Node)
		if !isNode {
			continue
		}
		kubelet := node.Status.NodeInfo.KubeletVersion
		if _, err := kube.ParseVersion(kubelet); err != nil {
			const remark = "%s has nodes of Kubernetes %s, but schedlint knows %s to %s, so it assumed %s"
			w.remarkOnce(fmt.Sprintf(remark, c.nodes, source.Clip(kubelet), kube.Oldest, kube.Newest, c.version))
			return
		}
	}
}

func (w *workspace) remarkOnce(remark string) {
	if !slices.Contains(w.remarks, remark) {
		w.remarks = append(w.remarks, remark)
	}
}
