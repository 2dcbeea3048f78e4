# ARCHER2 with its file system, before any fit.
extends: hardware.yaml
