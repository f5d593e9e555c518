apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: warm-cache
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  rules:
  - name: after-rollout
    match:
      any:
      - resources:
          kinds: [Pod]
          selector:
            matchLabels:
              app: web
    preconditions:
      all:
      - key: "{{request.operation}}"
        operator: Equals
        value: CREATE
    generate:
      apiVersion: batch/v1
      kind: Job
      name: warm-cache-{{request.object.metadata.resourceVersion}}
      namespace: "{{request.namespace}}"
      data:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: warm
                image: example.com/warm:v1
