package run

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

// cluster is what a unit is deployed to.
type cluster struct {
	// nodes names the inventory, which is nil if it is not named or broken.
	nodes     string
	inventory *loader.Inventory
	version   kube.Version
	// stated is the version, unless that is assumed.
	stated string
}

func (w *workspace) readClusters(environments []string) error {
	inventories := w.inventories
	names := append(slices.Clone(environments), "")
	if len(w.Environments) == 1 {
		names = environments
	}
	for _, name := range names {
		environment := w.Config.Environments[name]
		c := cluster{nodes: cmp.Or(w.Nodes, environment.Nodes, w.Config.Nodes)}
		if _, read := inventories[c.nodes]; !read {
			var problems []finding.Finding
			inventories[c.nodes], problems = w.readInventory(c.nodes)
			w.earlyProblems = append(w.earlyProblems, problems...)
		}
		c.inventory = inventories[c.nodes]
		declared := cmp.Or(w.Load.KubeVersion, environment.KubeVersion, w.Config.KubeVersion)
		var err error
		if declared == "" && c.inventory != nil {
			c.version, err = w.inventoryVersion(c)
		} else {
			c.version, err = kube.ParseVersion(declared)
		}
		if err != nil {
			return err
		}
		if declared != "" || c.inventory != nil && c.inventory.KubeVersion != "" {
			c.stated = c.version.String()
		}
		// The last is the top-level one, or the only environment selected.
		w.clusters[name], w.clusters[""] = c, c
	}
	return nil
}

// inventoryVersion gives the inventory's release. That of a dump is the known
// one nearest to its kubelets', and a remark says so when it is not theirs.
func (w *workspace) inventoryVersion(c cluster) (kube.Version, error) {
	version, err := kube.ParseVersion(c.inventory.KubeVersion)
	if err != nil || version != kube.Oldest && version != kube.Newest {
		return version, err
	}
	for _, object := range c.inventory.Objects {
		node, isNode := object.Value.(*corev1.Node)
		if !isNode {
			continue
		}
		kubelet := node.Status.NodeInfo.KubeletVersion
		if _, unknown := kube.ParseVersion(kubelet); unknown != nil {
			w.remarks = union(
				w.remarks,
				[]string{fmt.Sprintf("%s has nodes of Kubernetes %s, but schedlint knows %s to %s, so it assumed %s",
					c.nodes, source.Clip(kubelet), kube.Oldest, kube.Newest, version)},
			)
			break
		}
	}
	return version, nil
}

func (w *workspace) readInventory(path string) (*loader.Inventory, []finding.Finding) {
	if path != "-" {
		files, err := disk.New(w.Load.Replace, w.Load.Absent...)
		files.Fence = w.fence()
		if err != nil {
			return nil, []finding.Finding{
				manifest.LoadError(&source.Error{Location: source.Location{Path: path}, Message: err.Error()}),
			}
		}
		return inventory.Load(files, path)
	}
	at := source.Location{Path: disk.Stdin, Line: 1, Column: 1}
	data, err := source.ReadAll(w.Load.Stdin)
	if err != nil {
		return nil, []finding.Finding{
			manifest.LoadError(
				&source.Error{Location: at, Message: err.Error(), Remedy: "name the inventory's file instead"},
			),
		}
	}
	state, problems := inventory.Read(at.Path, data)
	if state == nil {
		return nil, problems
	}
	return state, problems
}

// inventoryGlobs keeps the pods of a dump that lies among the manifests from
// being checked as manifests too, unless the user names it as one.
func (w *workspace) inventoryGlobs() []string {
	files := []string{w.Nodes, w.Config.Nodes}
	for _, name := range w.Config.EnvironmentNames() {
		files = append(files, w.Config.Environments[name].Nodes)
	}
	var globs []string
	for _, file := range files {
		named := slices.ContainsFunc(w.Load.Paths, func(path string) bool { return holds(file, path) })
		if absolute, err := filepath.Abs(file); err == nil && file != "" && !named {
			globs = append(globs, config.LiteralGlob(absolute))
		}
	}
	return globs
}
