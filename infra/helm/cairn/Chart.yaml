apiVersion: v2
name: cairn
description: The memory an organization runs for its people's AI agents
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
