# What all services share. An overlay gives one its name and its table.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, service.yaml]
labels:
  - pairs: {app.kubernetes.io/name: tailrace}
    includeSelectors: true
images:
  - {name: tailrace, newTag: 0.3.0}
configMapGenerator:
  - name: tailrace
    literals:
      - TAILRACE_CONTROL_TOKEN_FILE=/run/secrets/tailrace/control-token
      # For table mode.
      - TAILRACE_MYSQL_HOST=mysql
      - TAILRACE_MYSQL_USER=tailrace
      - TAILRACE_MYSQL_PASSWORD_FILE=/run/secrets/tailrace/mysql-password
      - TAILRACE_KAFKA_SERVERS=kafka:9092
