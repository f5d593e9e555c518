apiVersion: v1
kind: Namespace
metadata:
  name: blog
  labels:
    example.com/tenant: "true"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: blog
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: example.com/blog:v1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: blog
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/blog
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 10m
  path: ./clusters/prod
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: generated
  namespace: flux-system
spec:
  dependsOn:
  - name: platform
  - name: blog
  - name: shop
  interval: 10m
  path: ./generated/prod
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: platform
  namespace: flux-system
spec:
  interval: 10m
  path: ./platform
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/shop/prod
  postBuild:
    substitute:
      DOMAIN: example.com
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 1m
  ref:
    branch: main
  url: https://example.com/acme/fleet.git
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: smoke-test
preemptionPolicy: Never
value: -10
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    example.com/tenant: "true"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    example.com/health-url: https://shop.example.com/healthz
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: example.com/shop:v1
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: pods
  namespace: blog
  labels:
    pregen.dev/generated: "true"
  annotations:
    pregen.dev/rule: ClusterPolicy/defaults/quota
    pregen.dev/trigger: Namespace/blog
spec:
  hard:
    pods: "20"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: smoke-test-web-49ea544e5c
  namespace: shop
  labels:
    pregen.dev/generated: "true"
  annotations:
    pregen.dev/generate-name: smoke-test-web-
    pregen.dev/rule: ClusterPolicy/defaults/smoke-test
    pregen.dev/trigger: Deployment.apps/shop/web
spec:
  template:
    spec:
      containers:
      - name: test
        args:
        - https://shop.example.com/healthz
        - --expect-image=example.com/shop:v1
        image: example.com/smoke-test:v1
      priorityClassName: smoke-test
      restartPolicy: Never
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: pods
  namespace: shop
  labels:
    pregen.dev/generated: "true"
  annotations:
    pregen.dev/rule: ClusterPolicy/defaults/quota
    pregen.dev/trigger: Namespace/shop
spec:
  hard:
    pods: "20"
