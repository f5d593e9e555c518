# It keeps a rule on Pods, between the two that go.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: mixed}
spec:
  rules:
  - name: limits
    match: {any: [{resources: {kinds: [Namespace]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: limits, namespace: "{{request.object.metadata.name}}", synchronize: true, data: {}}
  - name: team
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate: {pattern: {metadata: {labels: {team: "?*"}}}}
  - name: trust
    match: {any: [{resources: {kinds: [Namespace], names: [red]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: trust, namespace: red, data: {}}
---
# Its sources are not in git.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: tenant}
spec:
  rules:
  - name: copies
    match: {any: [{resources: {kinds: [Namespace], names: [red]}}]}
    generate: {namespace: red, synchronize: true, cloneList: {namespace: vault, kinds: [v1/Secret]}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata:
  name: tenant
  namespace: red
  annotations: {pregen.dev/skip: audit}
spec:
  rules:
  - name: local
    match: {any: [{resources: {kinds: [ServiceAccount]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: local, namespace: red, synchronize: true, data: {}}
  - name: audit
    match: {any: [{resources: {kinds: [ServiceAccount]}}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: audit, namespace: red, synchronize: true, data: {}}
---
apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata: {name: tenant}
spec:
  evaluation: {synchronize: {enabled: true}}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]
  generate:
  - template:
      interpolate: cel
      value: "{apiVersion: v1, kind: ConfigMap, metadata: {name: gateway, namespace: '(( object.metadata.name ))'}}"
---
apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata: {name: a-generating-policy-whose-name-is-longer-than-the-value-of-a-label-may-ever-be}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]
  generate:
  - template:
      value: "{apiVersion: v1, kind: ConfigMap, metadata: {name: long, namespace: red}}"
