# Puts the servers of server.yaml behind TLS, with the certificate in the secret orrery-tls:
#
#   kubectl patch statefulset orrery --patch-file docker/kubernetes/patches/tls.yaml
#
# The server notices when the secret is renewed.
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scheme: https
    spec:
      containers:
        - name: server
          env:
            - {name: ORRERY_TLS_CERT, value: /tls/tls.crt}
            - {name: ORRERY_TLS_KEY, value: /tls/tls.key}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
          startupProbe:
            httpGet: {scheme: HTTPS}
          readinessProbe:
            httpGet: {scheme: HTTPS}
          livenessProbe:
            httpGet: {scheme: HTTPS}
      volumes:
        - name: tls
          secret: {secretName: orrery-tls}
