# Updates that prove compare/immutable. An object is its kind's base, then a case's given, then before.
# Each entry of refused and accepted takes the place of before. Maps merge, and lists replace.
# Check must name exactly the case's fields for a refused update, and none for an accepted one.
# NAME is unique to the object, and ROUND is a digit for the applier.

- base:
    apiVersion: batch/v1
    kind: Job
    spec: {template: {spec: &pod {restartPolicy: Never, containers: [{name: main, image: "job:v1"}]}}}
  cases:
  - fields: [spec.template]
    refused:
    - spec: {template: {spec: {containers: [{name: main, image: "job:v2"}]}}}
    - spec: {template: {metadata: {annotations: {a: ""}}}}
    - spec: {template: {spec: {nodeSelector: {a: x}}}}
    - spec: {template: {spec: {affinity: {}}}}
    - spec: {template: {spec: {enableServiceLinks: true}}}
    - spec: {template: {spec: {securityContext: {runAsUser: 0}}}}
    - spec: {template: {spec: {containers: [{name: main, image: "job:v1", securityContext: {}}]}}}
    - spec: {template: {spec: {containers: [{name: main, image: "job:v1", imagePullPolicy: Always}]}}}
    accepted:
    - {metadata: {labels: {a: x}}, spec: {backoffLimit: 1, activeDeadlineSeconds: 3600}}
    - spec: {template: {metadata: {creationTimestamp: null, annotations: {}}, spec: {volumes: [], securityContext: {}, nodeSelector: null}}}
  - fields: [spec.template]
    before:
      spec:
        template:
          spec:
            serviceAccount: runner
            initContainers: [{name: init, image: "example.com:5000/init"}]
            containers:
            - name: main
              image: "job:v1"
              ports: [{containerPort: 80}]
              env:
              - {name: A}
              - {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
              - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
              resources: {limits: {cpu: 0.5, memory: 1Gi}}
              livenessProbe: {httpGet: {port: 80}}
              volumeMounts: [{name: a, mountPath: /a}]
            volumes:
            - {name: a, configMap: {name: a}}
            - {name: b, emptyDir: {sizeLimit: 1Gi}}
            - {name: c}
            - {name: d, projected: {sources: [{serviceAccountToken: {path: token}}]}}
    accepted:
    - spec:
        template:
          spec:
            serviceAccountName: runner
            dnsPolicy: ClusterFirst
            schedulerName: default-scheduler
            terminationGracePeriodSeconds: 30
            hostIPC: false
            hostNetwork: false
            hostPID: false
            initContainers: [{name: init, image: "example.com:5000/init", imagePullPolicy: Always, resources: {}}]
            containers:
            - name: main
              image: "job:v1"
              imagePullPolicy: IfNotPresent
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              stdin: false
              stdinOnce: false
              tty: false
              ports: [{containerPort: 80, protocol: TCP, hostPort: 0}]
              env:
              - {name: A, value: ""}
              - {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
              - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "0"}}}
              resources: {limits: {cpu: 500m, memory: 1024Mi}}
              livenessProbe:
                httpGet: {port: 80, path: /, scheme: HTTP}
                initialDelaySeconds: 0
                timeoutSeconds: 1
                periodSeconds: 10
                successThreshold: 1
                failureThreshold: 3
              volumeMounts: [{name: a, mountPath: /a, readOnly: false}]
            volumes:
            - {name: a, configMap: {name: a, defaultMode: 420}}
            - {name: b, emptyDir: {sizeLimit: "1073741824"}}
            - {name: c, emptyDir: {}}
            - {name: d, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}]}}
  - fields: [spec.template]
    given: {spec: {suspend: true}}
    refused:
    - spec: {template: {spec: {containers: [{name: main, image: "job:v2"}]}}}
    accepted:
    - spec:
        suspend: false
        template:
          metadata: {labels: {a: x}, annotations: {a: x}}
          spec:
            nodeSelector: {a: x}
            tolerations: [{key: a, operator: Exists}]
            schedulingGates: [{name: a}]
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: &nodes {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
  - fields: [spec.selector]
    given: {spec: {manualSelector: true, template: {metadata: {labels: {a: NAME, b: NAME}}}}}
    before: {spec: {selector: {matchLabels: {a: NAME}}}}
    refused: [spec: {selector: {matchLabels: {b: NAME}}}]
    accepted: [spec: {selector: {matchLabels: {a: NAME}, matchExpressions: []}}]
  - fields: [spec.completions]
    refused: [spec: {completions: 2}, spec: {completions: 2, parallelism: 2}]
    accepted: [spec: {completions: 1}, spec: {parallelism: 2}]
  - fields: [spec.completions]
    before: {spec: {completions: 1}}
    refused: [{}]
  - fields: [spec.completions]
    before: {spec: {completions: 1, parallelism: 1}}
    accepted: [{}]
  - fields: [spec.completions]
    before: {spec: {parallelism: 1}}
    refused: [spec: {parallelism: 1, completions: 1}]
  - fields: [spec.completions]
    given: &indexed {spec: {completionMode: Indexed, completions: 2, parallelism: 2}}
    refused: [spec: {completions: 3}]
    accepted: [spec: {completions: 3, parallelism: 3}]
  - fields: [spec.completionMode]
    given: {spec: {completions: 1}}
    refused: [spec: {completionMode: Indexed}]
    accepted: [spec: {completionMode: NonIndexed}]
  - fields: [spec.podFailurePolicy]
    before: {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}}}
    refused: [spec: {podFailurePolicy: {rules: [{action: Count, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}}]
    accepted: [spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}]
  - fields: [spec.successPolicy]
    given: *indexed
    refused: [spec: {successPolicy: {rules: [{succeededCount: 1}]}}]
    accepted: [spec: {successPolicy: null}]
  - fields: [spec.backoffLimitPerIndex]
    given: *indexed
    before: {spec: {backoffLimitPerIndex: 1}}
    refused: [spec: {backoffLimitPerIndex: 2}]
    accepted: [spec: {backoffLimitPerIndex: 1, maxFailedIndexes: 1}]
  - fields: [spec.managedBy]
    refused: [spec: {managedBy: kubernetes.io/job-controller}]
    accepted: [spec: {managedBy: null}]

- base: {apiVersion: v1, kind: Pod, spec: *pod}
  cases:
  - fields: [spec]
    refused:
    - spec: {containers: [{name: main, image: "job:v1", args: [a]}]}
    - spec: {containers: [{name: main, image: "job:latest", imagePullPolicy: Always}]}
    - spec: {nodeSelector: {a: x}}
    accepted:
    - spec: {containers: [{name: main, image: "job:latest"}]}
    - spec: {containers: [{name: main, image: "job:latest", imagePullPolicy: IfNotPresent}]}
    - spec: {enableServiceLinks: true, serviceAccountName: default, priority: 0, preemptionPolicy: PreemptLowerPriority}
  - fields: [spec]
    before: {spec: {containers: [{name: main, image: "job:v1", resources: {limits: {cpu: 1}}}]}}
    refused: [spec: {containers: [{name: main, image: "job:v1", resources: {limits: {cpu: 2}}}]}]
    accepted: [spec: {containers: [{name: main, image: "job:v1", resources: {limits: {cpu: 1}, requests: {cpu: 1000m}}}]}]
  - fields: [spec.activeDeadlineSeconds]
    before: {spec: {activeDeadlineSeconds: 600}}
    refused: [spec: {activeDeadlineSeconds: 601}, {}]
    accepted: [spec: {activeDeadlineSeconds: 599}]
  - fields: [spec.tolerations]
    before: {spec: {tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 1}]}}
    refused: [spec: {tolerations: [{key: b}]}]
    accepted: [spec: {tolerations: [{key: b}, {key: a, effect: NoExecute, tolerationSeconds: 2}]}]
  - fields: [spec.schedulingGates]
    before: {spec: {schedulingGates: [{name: a}]}}
    refused: [spec: {schedulingGates: [{name: a}, {name: b}]}]
    accepted: [{}, spec: {schedulingGates: [{name: a}], nodeSelector: {a: x}}]

- base:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: {matchLabels: {a: NAME}}
      template: {metadata: {labels: {a: NAME, b: x}}, spec: {containers: [{name: main, image: "web:v1"}]}}
  cases:
  - &selector
    fields: [spec.selector]
    refused: [spec: {selector: {matchLabels: {b: x}}}]
    accepted: [spec: {selector: {matchExpressions: []}, template: {metadata: {labels: {b: z}}}}]
- {base: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}, cases: [*selector]}
- {base: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}, cases: [*selector]}
- base: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
  cases:
  - *selector
  - fields: [spec.volumeClaimTemplates]
    before: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
    refused:
    - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}
    - spec: {volumeClaimTemplates: [{metadata: {name: data, labels: {a: x}}, spec: *claim}]}
    - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {<<: *claim, storageClassName: ""}}]}
    accepted:
    - spec:
        volumeClaimTemplates:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          metadata: {name: data, creationTimestamp: null}
          spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 1024Mi}}}
          status: {phase: Pending}
  - fields: [spec.serviceName]
    refused: [spec: {serviceName: a}]
    accepted: [spec: {serviceName: "", replicas: 2}]
  - fields: [spec.podManagementPolicy]
    refused: [spec: {podManagementPolicy: Parallel}]
    accepted: [spec: {podManagementPolicy: OrderedReady}]

- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: ClusterRole, name: a}}
  cases:
  - &roleRef
    fields: [roleRef]
    refused: [roleRef: {name: b}]
    accepted: [{roleRef: {apiGroup: rbac.authorization.k8s.io}, subjects: [{kind: User, name: a}]}]
- {base: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a}}, cases: [*roleRef]}

- base: {apiVersion: v1, kind: ConfigMap}
  cases:
  - fields: [data]
    given: {immutable: true, data: {a: x}}
    refused: [data: {a: z}, data: {b: ""}]
    accepted: [metadata: {labels: {a: x}}]
  - fields: [binaryData]
    given: {immutable: true, binaryData: {a: eHh4eA==}}
    refused: [binaryData: {a: eg==}]
    accepted: [{binaryData: {a: "eHh4\neA=="}, data: {}}]
  - &flag
    fields: [immutable]
    before: {immutable: true}
    refused: [immutable: false, {}]
    accepted: [{immutable: true, data: null}]
  - &mutable
    before: {immutable: false, data: {a: eA==}}
    accepted: [{immutable: true, data: {a: eg==}}]
- base: {apiVersion: v1, kind: Secret}
  cases:
  - fields: [type]
    refused: [type: example.com/token]
    accepted: [type: Opaque]
  - fields: [data]
    given: {immutable: true}
    before: {data: {a: eA==}}
    refused: [data: {a: eg==}, stringData: {a: z}]
    accepted: [stringData: {a: x}]
  - *flag
  - *mutable

- base: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
  cases:
  - fields: [spec.clusterIP]
    refused: [spec: {clusterIP: None}]
    accepted: [spec: {clusterIP: ""}, spec: {type: NodePort}]
  - fields: [spec.clusterIP]
    before: {spec: {clusterIP: None}}
    refused: [spec: {clusterIP: 10.0.0.1ROUND}, spec: {type: NodePort}, spec: {type: LoadBalancer}]
    # Without the field, the Service stays headless.
    accepted: [{}, spec: {type: ExternalName, externalName: example.com}]
  - fields: [spec.clusterIP]
    before: {spec: {type: ExternalName, externalName: example.com}}
    accepted: [spec: {clusterIP: None}]
  - fields: [spec.loadBalancerClass]
    before: {spec: {type: LoadBalancer, loadBalancerClass: example.com/a}}
    refused: [spec: {type: LoadBalancer, loadBalancerClass: example.com/b}, spec: {type: LoadBalancer}]
    accepted: [spec: {type: ClusterIP}]

- base: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a}
  cases:
  - fields: [provisioner]
    refused: [provisioner: example.com/b]
    accepted: [{mountOptions: [ro], allowVolumeExpansion: true}]
  - fields: [parameters]
    refused: [parameters: {a: x}]
    accepted: [parameters: null]
  - fields: [reclaimPolicy]
    refused: [reclaimPolicy: Retain]
    accepted: [reclaimPolicy: Delete]
  - fields: [volumeBindingMode]
    refused: [volumeBindingMode: WaitForFirstConsumer]
    accepted: [volumeBindingMode: Immediate]

- base: {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
  cases:
  - fields: [spec.storageClassName]
    before: {spec: {storageClassName: a}}
    refused: [spec: {storageClassName: b}, {}]
    accepted: [spec: {storageClassName: a, volumeAttributesClassName: b}]
  - fields: [spec.storageClassName]
    before: {spec: {storageClassName: ""}}
    refused: [spec: {storageClassName: a}]
  - accepted: [spec: {storageClassName: a}, spec: {volumeName: a}]
  - fields: [spec.volumeName]
    before: {spec: {volumeName: a}}
    refused: [spec: {volumeName: b}, {}]
    accepted: [{spec: {volumeName: a}, metadata: {labels: {a: x}}}]
  - fields: [spec.accessModes]
    refused: [spec: {accessModes: [ReadWriteMany]}]
    accepted: [metadata: {labels: {a: x}}]
  - fields: [spec.volumeMode]
    refused: [spec: {volumeMode: Block}]
    accepted: [spec: {volumeMode: Filesystem}]
  - fields: [spec.selector]
    refused: [spec: {selector: {matchLabels: {a: x}}}]
    accepted: [spec: {selector: null}]
  - fields: [spec.dataSource]
    before: {spec: {dataSource: &a {kind: PersistentVolumeClaim, name: a}}}
    refused: [spec: {dataSource: &b {kind: PersistentVolumeClaim, name: b}}]
    accepted: [spec: {dataSourceRef: *a}, {}]
  - fields: [spec.dataSourceRef]
    before: {spec: {dataSourceRef: *a}}
    refused: [spec: {dataSourceRef: *b}]
    accepted: [spec: {dataSource: *a}, {}]
  - fields: [spec.dataSource, spec.dataSourceRef]
    before: {spec: {dataSource: *a, dataSourceRef: *a}}
    refused: [{}]
  - fields: [spec.resources.requests.storage]
    given: {spec: {storageClassName: expandable}}
    refused: [spec: {resources: {requests: {storage: 1G}}}]
    accepted: [spec: {resources: {requests: {storage: 1024Mi}}}, spec: {resources: {requests: {storage: 2Gi}}}]

- base: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}}
  cases:
  - fields: [spec.csi]
    given: {spec: {csi: {driver: example.com, volumeHandle: a}}}
    refused: [spec: {csi: {volumeHandle: b}}]
    accepted: [spec: {csi: {controllerExpandSecretRef: {name: a, namespace: a}}}]
  - fields: [spec.fc]
    given: {spec: {fc: {wwids: [a]}}}
    refused: [spec: {fc: {wwids: [b]}}]
    accepted: [spec: {fc: {readOnly: false}}]
  - fields: [spec.hostPath]
    given: &hostPath {spec: {hostPath: {path: /a}}}
    refused: [spec: {hostPath: {path: /b}}]
    accepted: [spec: {hostPath: {type: ""}, capacity: {storage: 2Gi}}]
  - fields: [spec.iscsi]
    given: {spec: {iscsi: {targetPortal: example.com, iqn: "iqn.2001-04.com.example:a", lun: 0}}}
    refused: [spec: {iscsi: {lun: 1}}]
    accepted: [spec: {iscsi: {iscsiInterface: default, chapAuthDiscovery: false, chapAuthSession: false}}]
  - fields: [spec.local]
    given: {spec: {local: {path: /a}, nodeAffinity: {required: *nodes}}}
    refused: [spec: {local: {path: /b}}]
    accepted: [spec: {persistentVolumeReclaimPolicy: Delete}]
  - fields: [spec.nfs]
    given: {spec: {nfs: {server: example.com, path: /a}}}
    refused: [spec: {nfs: {path: /b}}]
    accepted: [spec: {mountOptions: [hard]}]
  - fields: [spec.volumeMode]
    given: *hostPath
    refused: [spec: {volumeMode: Block}]
    accepted: [spec: {volumeMode: Filesystem}, spec: {nodeAffinity: {required: *nodes}}]
  - fields: [spec.nodeAffinity]
    given: *hostPath
    before: {spec: {nodeAffinity: {required: *nodes}}}
    refused: [spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}}]
    accepted: [spec: {nodeAffinity: {required: *nodes}, storageClassName: a}]

# A quota without a controller would refuse the Pods of its namespace.
- base: {apiVersion: v1, kind: ResourceQuota, metadata: {namespace: kube-public}, spec: {hard: {pods: "1"}}}
  cases:
  - fields: [spec.scopes]
    before: {spec: {scopes: [BestEffort, Terminating]}}
    refused: [spec: {scopes: [BestEffort]}]
    accepted: [spec: {scopes: [Terminating, BestEffort], hard: {pods: "2"}}]

- base: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {podInfoOnMount: false}}
  cases:
  - fields: [spec.attachRequired]
    refused: [spec: {attachRequired: false}]
    accepted: [spec: {attachRequired: true, podInfoOnMount: true}]
  - fields: [spec.volumeLifecycleModes]
    refused: [spec: {volumeLifecycleModes: [Ephemeral]}]
    accepted: [spec: {volumeLifecycleModes: [Persistent], fsGroupPolicy: File}]

- base: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
  cases:
  - fields: [value]
    refused: [value: 1]
    accepted: [{value: 0, description: a}]
  - fields: [preemptionPolicy]
    refused: [preemptionPolicy: Never]
    accepted: [preemptionPolicy: PreemptLowerPriority]

- base: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/a}}
  cases:
  - fields: [spec.controller]
    refused: [spec: {controller: example.com/b}]
    accepted: [spec: {parameters: {kind: A, name: a}}]

- base: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
  cases:
  - fields: [handler]
    refused: [handler: b]
    accepted: [overhead: {podFixed: {cpu: 1}}]

- base: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: []}
  cases:
  - fields: [addressType]
    refused: [addressType: IPv6]
    accepted: [ports: [{port: 80}]]

- base:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: things.NAME.example.com}
    spec:
      group: NAME.example.com
      scope: Namespaced
      names: {plural: things, kind: Thing}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  cases:
  - fields: [spec.scope]
    refused: [spec: {scope: Cluster}]
    accepted: [spec: {names: {categories: [things]}}]
  - fields: [spec.names.kind]
    refused: [spec: {names: {kind: Other}}]
    accepted: [spec: {names: {shortNames: [th]}}]
