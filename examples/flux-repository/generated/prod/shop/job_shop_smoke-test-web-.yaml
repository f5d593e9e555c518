# Written by pregen. Edits do not last.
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
