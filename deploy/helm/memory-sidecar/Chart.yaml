apiVersion: v2
name: memory-sidecar
description: Long-term memory for AI agents, as a service of its own or as a container in your pod.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
annotations:
  licenses: Apache-2.0
