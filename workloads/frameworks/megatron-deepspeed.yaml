extends: behaviour/megatron-deepspeed.yaml
