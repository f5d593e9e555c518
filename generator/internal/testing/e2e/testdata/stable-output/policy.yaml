apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: agents
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  rules:
  - name: per-team
    match:
      any:
      - resources:
          kinds: [Namespace]
          selector:
            matchExpressions:
            - {key: team, operator: Exists}
    generate:
      apiVersion: apps/v1
      kind: Deployment
      name: agent
      namespace: "{{request.object.metadata.name}}"
      data:
        metadata:
          # A change to a Deployment's annotations raises its generation.
          annotations:
            example.com/tenant: "{{request.object.metadata.uid}}"
            example.com/revision: "r{{request.object.metadata.resourceVersion}}"
        spec:
          selector:
            matchLabels:
              app: agent
          template:
            metadata:
              labels:
                app: agent
            spec:
              containers:
              - name: agent
                image: example.com/agent:v1
