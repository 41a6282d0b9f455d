# Two workers and the web view, for a Kafka that you run. Build deploy/Dockerfile, put your image
# and broker below, then:
#
#   kubectl create secret generic stream-clda --from-literal=STREAM_CLDA_TOKEN=choose-a-secret
#   kubectl apply -f deploy/kubernetes.yaml
#
# The secret can also hold the STREAM_CLDA_KAFKA_* variables of docs/kafka.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: stream-clda
data:
  STREAM_CLDA_BROKER: kafka:9092
  STREAM_CLDA_HOST: 0.0.0.0
  STREAM_CLDA_PORT: "8000"
  STREAM_CLDA_METRICS_PORT: "9100"
  STREAM_CLDA_THREADS: "2"
  STREAM_CLDA_WINDOW: 1h
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: stream-clda-worker
spec:
  serviceName: stream-clda-worker
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: stream-clda-worker}
  template:
    metadata:
      labels: {app: stream-clda-worker}
    spec:
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: worker
          image: stream-clda:0.1.0
          args: [worker, --no-serve, --log-format, json]
          envFrom:
            - configMapRef: {name: stream-clda}
            - secretRef: {name: stream-clda}
          ports:
            - {name: metrics, containerPort: 9100}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: stream-clda-worker
spec:
  clusterIP: None
  selector: {app: stream-clda-worker}
  ports:
    - {name: metrics, port: 9100}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: stream-clda-web
spec:
  serviceName: stream-clda-web
  replicas: 1
  selector:
    matchLabels: {app: stream-clda-web}
  template:
    metadata:
      labels: {app: stream-clda-web}
    spec:
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: web
          image: stream-clda:0.1.0
          args: [serve]
          envFrom:
            - configMapRef: {name: stream-clda}
            - secretRef: {name: stream-clda}
          ports:
            - {name: http, containerPort: 8000}
          # It listens once it has mirrored the cluster, which a first start does in full.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 40Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: stream-clda-web
spec:
  selector: {app: stream-clda-web}
  ports:
    - {name: http, port: 8000}
