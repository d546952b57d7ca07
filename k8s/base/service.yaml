apiVersion: v1
kind: Service
metadata:
  name: tailrace
spec:
  clusterIP: None
  # A pipeline that has failed is not ready, and that is when it needs `resume` or `repair`.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 8080}
