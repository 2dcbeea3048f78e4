# The loop of pipeline.cu, written as steps.
ranks: 1
params: { batches: 200, floats: 2^24, kernels: 50 }

steps:
  - repeat: batches
    as: batch
    steps:
      - { when: batch >= 3, gpu_sync: { event: batch % 3 } }
      - copy: { to: gpu, bytes: 4 * floats, stream: up }
      - gpu_record: { event: 3, stream: up }
      - gpu_wait: { event: 3, stream: work }
      - { repeat: kernels, kernel: { flops: 2 * floats, bytes: 8 * floats, precision: fp32, stream: work } }
      - gpu_record: { event: 4, stream: work }
      - gpu_wait: { event: 4, stream: down }
      - copy: { to: host, bytes: 4 * floats, stream: down }
      - gpu_record: { event: batch % 3, stream: down }
  - gpu_sync
