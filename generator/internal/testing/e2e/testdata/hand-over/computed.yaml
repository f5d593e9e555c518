apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: computed}
spec:
  rules:
  - name: any-kind
    match: {any: [{resources: {kinds: [Node]}}]}
    generate: {apiVersion: v1, kind: "{{request.object.metadata.labels.kind}}", name: a, namespace: red, data: {}}
