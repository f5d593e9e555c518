apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: apps
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://example.com/acme/deploy.git
      revision: main
      directories:
      - path: apps/*/prod
  template:
    metadata:
      name: "{{ index .path.segments 1 }}"
    spec:
      project: default
      source:
        repoURL: https://example.com/acme/deploy.git
        targetRevision: main
        path: "{{ .path.path }}"
      destination:
        server: https://kubernetes.default.svc
        namespace: "{{ index .path.segments 1 }}"
      syncPolicy:
        automated: {prune: true}
        syncOptions: [CreateNamespace=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: platform
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://example.com/acme/deploy.git
    targetRevision: main
    path: platform
  destination:
    server: https://kubernetes.default.svc
    namespace: kyverno
  syncPolicy:
    automated: {prune: true}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cluster
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://example.com/acme/deploy.git
    targetRevision: main
    path: clusters/prod
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated: {prune: true}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: watch-migration
  namespace: shop
rules:
- apiGroups:
  - batch
  resourceNames:
  - migrate-a493b53383
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: watch-migration
  namespace: shop
roleRef:
  kind: Role
  name: watch-migration
  apiGroup: rbac.authorization.k8s.io
subjects:
- kind: ServiceAccount
  name: web
  namespace: shop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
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
      initContainers:
      - name: wait-for-schema
        command:
        - kubectl
        - wait
        - --for=condition=complete
        - --timeout=10m
        - job/migrate-a493b53383
        image: example.com/kubectl:v1
      serviceAccountName: web
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: shop
  name: migrate-a493b53383
  annotations:
    pregen.dev/generate-name: migrate-
spec:
  template:
    spec:
      containers:
      - name: migrate
        args:
        - migrate
        image: example.com/shop:v1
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
