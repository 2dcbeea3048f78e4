# The testbed of calib/testbed/files.sh, with two bricks behind links of 1 Gb/s, which wait a millisecond before every read and write.
extends: four-hardware.yaml
storage: { servers: 2, link: { bandwidth: 1 Gb/s }, target: { latency: 1.3 ms } }
