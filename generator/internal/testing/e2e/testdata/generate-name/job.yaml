# Brings the schema up to date.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-
  generateName: migrate-
  namespace: demo
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: migrate
        image: example.com/migrate:v1 # kpt-set: ${image}
        env:
        # Small enough for the smallest replica.
        - name: BATCH
          value: "100"
