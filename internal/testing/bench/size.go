// Package bench makes large inputs, and measures schedlint on them.
//
// Size is a cluster of any size in which every pod fits, Busy is one as full as a production
// cluster, and charts.go writes repositories of Helm charts. stages_test.go measures the stages
// of a run, and table_test.go prints the tables of docs/performance.md.
package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Size describes a generated cluster. Every pod fits if there are at least
// twice as many nodes as replicas, and at most 30 pods for each node.
type Size struct{ Nodes, Apps, Replicas int }

// Inventory returns Node objects of two sizes in three zones.
func (s Size) Inventory() string {
	var text strings.Builder
	for i := range s.Nodes {
		zone := 'a' + rune(i%3)
		cores := 16
		if indexInZone := i / 3; indexInZone%2 == 1 {
			cores = 32
		}
		fmt.Fprintf(&text, nodeTemplate, i, zone, cores, cores*4)
	}
	return text.String()
}

// App returns a Deployment with its Service, budget, autoscaler and ConfigMap.
// Consecutive apps differ in their constraints and requests.
func (s Size) App(i int) string {
	name := appName(i)
	namespace := fmt.Sprintf("team-%d", i%50)
	maxReplicas := s.Replicas + s.Replicas/2
	placement := strings.ReplaceAll(placements[i%len(placements)], "NAME", name)
	milliCPU := 100 + i*37%400
	memoryMiB := 128 + i*101%1500
	return fmt.Sprintf(appTemplate, name, namespace, s.Replicas, maxReplicas, placement, milliCPU, memoryMiB)
}

func appName(i int) string { return fmt.Sprintf("app-%d", i) }

// Manifests returns all the apps as one text.
func (s Size) Manifests() string {
	apps := make([]string, s.Apps)
	for i := range apps {
		apps[i] = s.App(i)
	}
	return strings.Join(apps, "---\n")
}

// Write puts nodes.yaml into a folder, and one file for each app under apps.
func (s Size) Write(folder string) error {
	files := map[string]string{"nodes.yaml": s.Inventory()}
	for i := range s.Apps {
		files["apps/"+appName(i)+".yaml"] = s.App(i)
	}
	return writeAll(folder, files)
}

func writeAll(folder string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
