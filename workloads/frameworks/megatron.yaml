extends: behaviour/megatron.yaml
