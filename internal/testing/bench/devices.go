package bench

import (
	"fmt"
	"strings"
)

// WriteDevices writes nodes with 8 devices each into nodes.yaml, and apps whose pods claim 90% of them under apps.
// As a real driver does, it gives each device an attribute that no other has.
func WriteDevices(folder string, nodes int) error {
	const devicesPerNode, devicesPerApp = 8, 4
	var inventory strings.Builder
	inventory.WriteString(Size{Nodes: nodes}.Inventory() + deviceClass)
	for node := range nodes {
		fmt.Fprintf(&inventory, sliceTemplate, node)
		for device := range devicesPerNode {
			fmt.Fprintf(&inventory, deviceTemplate, device, node, device/4)
		}
	}
	files := map[string]string{"nodes.yaml": inventory.String()}
	for i := range nodes * devicesPerNode * 9 / 10 / devicesPerApp {
		perPod := 1 + i%4/3
		app := Size{Replicas: devicesPerApp / perPod}.App(i)
		claims := fmt.Sprintf("      resourceClaims: [{name: gpu, resourceClaimTemplateName: %s}]\n", appName(i))
		app = strings.Replace(app, "      containers:", claims+"      containers:", 1)
		files["apps/"+appName(i)+".yaml"] = app + fmt.Sprintf(claimTemplate, appName(i), i%50, perPod)
	}
	return writeAll(folder, files)
}

const (
	deviceClass = `---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}]
`
	sliceTemplate = `---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-%[1]d-gpus}
spec:
  driver: gpu.example.com
  nodeName: node-%[1]d
  pool: {name: node-%[1]d, generation: 1, resourceSliceCount: 1}
  devices:
`
	deviceTemplate = `    - name: gpu-%[1]d
      attributes: {model: {string: a100}, uuid: {string: GPU-%[2]d-%[1]d}, numa: {int: %[3]d}}
      capacity: {memory: {value: 80Gi}}
`
	claimTemplate = `---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: %s, namespace: team-%d}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.example.com
            count: %d
            selectors: [{cel: {expression: 'device.attributes["gpu.example.com"].model == "a100"'}}]
`
)
