extends: behaviour/nanotron.yaml
