apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: reports
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  rules:
  - name: per-cronjob
    match:
      any:
      - resources:
          kinds: [CronJob]
    generate:
      apiVersion: v1
      kind: ConfigMap
      name: "{{request.object.metadata.name}}-report"
      namespace: "{{request.namespace}}"
      data:
        data:
          schedule: "{{request.object.spec.schedule}}"
