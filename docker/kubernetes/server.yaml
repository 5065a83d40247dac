# Servers that each keep a world on a volume of their own. Clients find the first at orrery-0.orrery.
apiVersion: v1
kind: Service
metadata:
  name: orrery
spec:
  # Each pod is a different world, so there is nothing to balance.
  clusterIP: None
  selector:
    app.kubernetes.io/name: orrery
  ports:
    - {name: clients, port: 7777}
    - {name: datagrams, port: 7777, protocol: UDP}
    - {name: http, port: 7778}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orrery
spec:
  serviceName: orrery
  replicas: 1
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: orrery
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orrery
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7778"
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Time for the last checkpoint.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: orrery:0.1.0
          args: [heroes, --udp, --data-dir, /data/world, --log-format, json, --allow-host, $(POD).orrery]
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          envFrom:
            # For ORRERY_ADMIN_TOKEN and ORRERY_TOKEN_SECRET.
            - secretRef: {name: orrery, optional: true}
          ports:
            - {name: clients, containerPort: 7777}
            - {name: datagrams, containerPort: 7777, protocol: UDP}
            - {name: http, containerPort: 7778}
          volumeMounts:
            - {name: data, mountPath: /data}
          # A world has up to ten minutes to load. With TLS the probes need patches/tls.yaml.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          # /healthz also fails on a full disk, and a restart would lose what is held in memory.
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 5
          resources:
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
