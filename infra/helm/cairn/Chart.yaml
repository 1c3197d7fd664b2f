apiVersion: v2
name: cairn
description: The memory an organization runs for its people's AI agents
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
