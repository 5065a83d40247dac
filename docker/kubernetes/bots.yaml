# A load test from four pods at once. Each logs a JSON report, for `orrery-bots merge`.
apiVersion: batch/v1
kind: Job
metadata:
  name: orrery-bots
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A pod that fails is a result: it is not run again, and the others go on.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bots
          image: orrery:0.1.0
          command: [orrery-bots, "orrery-0.orrery:7777"]
          args: [--count, "250", --duration, "60", --wait, "120", --script, hunter,
                 --threads, "1", --seed, $(JOB_COMPLETION_INDEX)]
          envFrom:
            # For ORRERY_TOKEN, if the server wants join tokens.
            - secretRef: {name: orrery-bots, optional: true}
          resources:
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
