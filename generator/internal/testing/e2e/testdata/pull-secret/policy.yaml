apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: pull-secret
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  rules:
  - name: copy
    match:
      any:
      - resources:
          kinds: [Namespace]
          selector:
            matchExpressions:
            - {key: team, operator: Exists}
    generate:
      apiVersion: v1
      kind: Secret
      name: registry
      namespace: "{{request.object.metadata.name}}"
      clone:
        namespace: demo
        name: registry
