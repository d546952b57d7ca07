# One table to one topic. For another table, copy this and change the name.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -coupons
labels:
  - {pairs: {app.kubernetes.io/instance: coupons}, includeSelectors: true}
configMapGenerator:
  - name: tailrace
    behavior: merge
    literals: [TAILRACE_TABLE=shop.coupons, TAILRACE_KAFKA_FORMAT=changelog-json]
