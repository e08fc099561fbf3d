package bench

// nodeTemplate takes an index, the letter of a zone, cores and GiB of memory.
const nodeTemplate = `---
apiVersion: v1
kind: Node
metadata:
  name: node-%[1]d
  labels:
    kubernetes.io/hostname: node-%[1]d
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: zone-%[2]c
status:
  allocatable:
    cpu: "%[3]d"
    memory: %[4]dGi
    pods: "110"
`

// placements are required anti-affinity, a hard and a soft spread, preferred
// anti-affinity, and nothing.
var placements = []string{`      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app: NAME
`, `      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels:
              app: NAME
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: NAME
`, `      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app: NAME
`, ``}

// appTemplate takes a name, a namespace, replicas, the most replicas, one of
// the placements, millicores and MiB of memory.
const appTemplate = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  replicas: %[3]d
  selector:
    matchLabels:
      app: %[1]s
  template:
    metadata:
      labels:
        app: %[1]s
    spec:
%[5]s      containers:
        - name: main
          image: shop/%[1]s:1.0.0
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef:
                name: %[1]s
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          resources:
            requests:
              cpu: %[6]dm
              memory: %[7]dMi
---
apiVersion: v1
kind: Service
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  selector:
    app: %[1]s
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: %[1]s
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: %[1]s
  minReplicas: %[3]d
  maxReplicas: %[4]d
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: %[1]s
  namespace: %[2]s
data:
  LOG_LEVEL: info
  SERVICE_NAME: %[1]s
`
