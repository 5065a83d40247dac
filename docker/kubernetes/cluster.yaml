# Two servers that share a queue and profiles through PostgreSQL. Clients start at arena:7777. First:
#
#   kubectl create secret generic arena --from-literal=POSTGRES_PASSWORD=$(openssl rand -hex 16) \
#     --from-literal=ORRERY_ADMIN_TOKEN=$(openssl rand -hex 32)
#
# The servers advertise names that work inside the cluster. For clients outside it, give each pod an
# address of its own, and advertise that.
apiVersion: v1
kind: Service
metadata:
  name: arena
spec:
  selector:
    app.kubernetes.io/name: arena
  ports:
    - {name: clients, port: 7777}
    - {name: http, port: 7778}
---
apiVersion: v1
kind: Service
metadata:
  name: arena-pods
spec:
  clusterIP: None
  # A server that drains is not ready, and its players must still find it.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: arena
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: arena
spec:
  serviceName: arena-pods
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: arena
  template:
    metadata:
      labels:
        app.kubernetes.io/name: arena
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7778"
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Time for the longest match.
      terminationGracePeriodSeconds: 600
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: orrery:0.1.0
          args: [skirmish, --queue, "duel=skirmish:2-4", --data-dir, /data/world, --log-format, json,
                 --advertise, $(POD).arena-pods, --allow-host, "arena,$(POD).arena-pods"]
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - {name: ORRERY_STORE, value: "postgresql://orrery@arena-store/orrery"}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: arena, key: POSTGRES_PASSWORD}
          envFrom:
            # For ORRERY_ADMIN_TOKEN, and ORRERY_TOKEN_SECRET, without which nobody has an account.
            - secretRef: {name: arena}
          ports:
            - {name: clients, containerPort: 7777}
            - {name: http, containerPort: 7778}
          volumeMounts:
            - {name: data, mountPath: /data}
          lifecycle:
            # The server exits after its last match, which ends the sleep.
            preStop:
              exec:
                command:
                  - sh
                  - -c
                  - >-
                    curl -fsS -X POST -H "Authorization: Bearer $ORRERY_ADMIN_TOKEN"
                    127.0.0.1:7778/api/drain && sleep 540
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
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
---
apiVersion: v1
kind: Service
metadata:
  name: arena-store
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: arena-store
  ports:
    - {name: postgres, port: 5432}
---
# One instance with no backup. Use a managed database for players that you care about.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: arena-store
spec:
  serviceName: arena-store
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: arena-store
  template:
    metadata:
      labels:
        app.kubernetes.io/name: arena-store
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres:15
          env:
            - {name: POSTGRES_USER, value: orrery}
            - {name: PGDATA, value: /var/lib/postgresql/data/orrery}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: arena, key: POSTGRES_PASSWORD}
          ports:
            - {name: postgres, containerPort: 5432}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, orrery]
          resources:
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
