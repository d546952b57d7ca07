# Runs job.sql from the ConfigMap tailrace-script, with room for joins.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: tailrace
      spec:
        template:
          spec:
            containers:
              - name: tailrace
                args: [run, /script/job.sql]
                resources:
                  requests: {memory: 1536Mi}
                  limits: {memory: 1536Mi}
                volumeMounts:
                  - {name: script, mountPath: /script, readOnly: true}
            volumes:
              - name: script
                configMap: {name: tailrace-script}
