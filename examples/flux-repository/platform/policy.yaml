apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: defaults
  annotations:
    config.kubernetes.io/local-config: "true" # pregen runs it, and Flux leaves it out
spec:
  rules:
  - name: quota
    match:
      any:
      - resources:
          kinds: [Namespace]
          selector:
            matchLabels: {example.com/tenant: "true"}
    generate:
      apiVersion: v1
      kind: ResourceQuota
      name: pods
      namespace: "{{ request.object.metadata.name }}"
      data:
        spec:
          hard: {pods: "20"}
  - name: smoke-test
    match:
      any:
      - resources:
          kinds: [Deployment]
          annotations: {example.com/health-url: "?*"}
    generate:
      apiVersion: batch/v1
      kind: Job
      name: "smoke-test-{{ request.object.metadata.name }}-"
      namespace: "{{ request.namespace }}"
      data:
        spec:
          template:
            spec:
              restartPolicy: Never
              priorityClassName: smoke-test
              containers:
              - name: test
                image: example.com/smoke-test:v1
                args:
                - '{{ request.object.metadata.annotations."example.com/health-url" }}'
                - "--expect-image={{ request.object.spec.template.spec.containers[0].image }}"
