# A script. It lies outside this directory, so build with --load-restrictor=LoadRestrictionsNone, or copy it here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/script, ../../components/service-monitor]
nameSuffix: -orders
labels:
  - {pairs: {app.kubernetes.io/instance: orders}, includeSelectors: true}
configMapGenerator:
  - name: tailrace-script
    files: [job.sql=../../../examples/orders.sql]
  - name: tailrace
    behavior: merge
    literals:
      - TAILRACE_NAME=orders
      - MYSQL_HOST=mysql
      - MYSQL_USER=tailrace
      - MYSQL_PASSWORD_FILE=/run/secrets/tailrace/mysql-password
      - KAFKA_SERVERS=kafka:9092
