apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: tenants
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  rules:
  - name: ca
    match:
      any:
      - resources:
          kinds: [Namespace]
          selector:
            matchExpressions:
            - {key: team, operator: Exists}
    generate:
      apiVersion: v1
      kind: ConfigMap
      name: ca
      namespace: "{{request.object.metadata.name}}"
      clone:
        namespace: demo
        name: ca
  - name: team
    match:
      any:
      - resources:
          kinds: [Namespace]
          selector:
            matchExpressions:
            - {key: team, operator: Exists}
    generate:
      apiVersion: v1
      kind: ConfigMap
      name: team
      namespace: "{{request.object.metadata.name}}"
      data:
        data:
          team: "{{request.object.metadata.labels.team}}"
          paging: "on"
          umask: "0027"
  - name: deny-ingress
    match:
      any:
      - resources:
          kinds: [Namespace]
          selector:
            matchExpressions:
            - {key: team, operator: Exists}
    generate:
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      name: deny-ingress
      namespace: "{{request.object.metadata.name}}"
      data:
        spec:
          podSelector: {}
          policyTypes: [Ingress]
