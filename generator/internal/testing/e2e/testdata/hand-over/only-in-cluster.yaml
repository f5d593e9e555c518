apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: copier}
spec:
  rules:
  - name: copy
    match: {any: [{resources: {kinds: [Namespace], names: [blue]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: trust-copy, namespace: blue, synchronize: true, clone: {namespace: red, name: trust}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: tenant, namespace: blue}
spec:
  rules:
  - name: local
    match: {any: [{resources: {kinds: [ServiceAccount]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: local, namespace: blue, synchronize: true, data: {}}
---
apiVersion: policies.kyverno.io/v1
kind: NamespacedGeneratingPolicy
metadata: {name: tenant, namespace: red}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]
  generate:
  - template:
      value: "{apiVersion: v1, kind: ConfigMap, metadata: {name: namesake}}"
---
apiVersion: v1
kind: Namespace
metadata: {name: kyverno}
---
apiVersion: kyverno.io/v1
kind: UpdateRequest
metadata:
  name: pending
  namespace: kyverno
  labels: {generate.kyverno.io/policy-name: tenant}
spec: {policy: red/tenant}
