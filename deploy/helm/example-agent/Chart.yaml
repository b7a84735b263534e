apiVersion: v2
name: example-agent
description: An agent with memory-sidecar in its own pod.
version: 0.1.0
dependencies:
  - name: memory-sidecar
    version: 0.1.0
    repository: file://../memory-sidecar
