extends: behaviour/nemo.yaml
