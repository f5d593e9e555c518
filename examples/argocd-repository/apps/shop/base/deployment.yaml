apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      serviceAccountName: web
      initContainers:
      - name: wait-for-schema
        image: example.com/kubectl:v1
        command: [kubectl, wait, --for=condition=complete, --timeout=10m, job/migrate-]
      containers:
      - name: web
        image: example.com/shop
