apiVersion: batch/v1
kind: CronJob
metadata:
  name: digest
  namespace: demo
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: digest
            image: example.com/digest:v1
