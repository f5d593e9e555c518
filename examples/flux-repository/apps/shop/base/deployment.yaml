apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    example.com/health-url: https://shop.${DOMAIN}/healthz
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
        image: example.com/shop
