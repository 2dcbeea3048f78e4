extends: behaviour/fsdp.yaml
