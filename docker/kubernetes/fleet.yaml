# Servers for short matches, which Agones keeps warm and hands out. They keep nothing.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: orrery
spec:
  replicas: 2
  template:
    spec:
      # Agones gives each server two ports on its node. Browsers use the second. The first has one
      # number for TCP and UDP, which Agones lists as clients-tcp and clients-udp.
      ports:
        - {name: clients, portPolicy: Dynamic, containerPort: 7777, protocol: TCPUDP}
        - {name: http, portPolicy: Dynamic, containerPort: 7778, protocol: TCP}
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          enableServiceLinks: false
          containers:
            - name: server
              image: orrery:0.1.0
              args: [heroes, --udp, --wait-for-allocation, --log-format, json]
              envFrom:
                # For ORRERY_ADMIN_TOKEN and ORRERY_TOKEN_SECRET.
                - secretRef: {name: orrery, optional: true}
              resources:
                limits: {cpu: "1", memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
