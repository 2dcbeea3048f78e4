# 3-D classification in RELION (Scheres, 2012), based on its source code. A leader hands out pools of particles. The
# followers compare them with every class, pass their sums along a chain and back, and reconstruct one class each.
# The GPU work and GPU memory are illustrative. With on_gpu set to 0, each particle takes particle_time on a core.
ranks: 5
nodes: 1
gpu_allocator: arena
gpu_arena: { sharers: 1 }                        # the leader uses no GPU

params:
  particles: 4000
  iterations: 25
  classes: 4
  pool: 8                                        # particles per job, which are in GPU memory together
  box: 256                                       # pixels along one edge of an image
  on_gpu: 1
  reads: 1                                       # whether followers read their images from storage

  # Two of the optimisations of Zhang et al. (ISBRA 2018). The third is gpu_allocator: pooled.
  lean: 0                                        # 1 stores the weights without their indices
  parallel_weights: 0                            # 1 computes the weights on the GPU instead of a core

  # Sampling gets finer as the map improves, and particles differ in how many orientations are likely.
  resolution: 0.4 + 0.6 * (iteration + 1) / iterations
  likely: 0.15 + 1.7 * hash(job, slot, iteration)
  samples: 36e6 * resolution^3 * likely
  weights: samples * (28 - 12 * lean)

  map: 8 * box^3
  projector: 2.3 * map
  sums: 3.45 * map * classes
  particle_time: 1 s
  last_slowdown: 1                               # slowdown of the last follower if it shares the leader's core
  setup_time: 0.2 s
  reconstruction_time: 2 s
  pause: 1 s                                     # RELION sleeps at the start and before each expectation step

groups:
  followers: { when: rank > 0 }

steps:
  - sleep: { time: pause }
  - repeat: iterations
    as: iteration
    steps:
      - { repeat: classes, as: class, bcast: { bytes: projector, root: class % (ranks - 1), group: followers } }
      - compute: { time: setup_time }
      - sleep: { time: pause }
      - when: on_gpu                             # a separate condition, so that on_gpu = 0 needs no GPUs
        steps:
          - when: rank > 0
            steps:
              - gpu_alloc: { name: maps, bytes: classes * projector + sums }
              - copy: { to: gpu, bytes: classes * projector, memory: pageable }
              - { repeat: pool, as: slot, gpu_alloc: { name: weights, index: slot, bytes: 1 } }

      - queue: { jobs: particles / pool, request: 270 B, reply: 2.5 KiB }
        steps:
          - when: reads
            read: { file: particles, shared: true, bytes: 4 * box^2 * pool, offset: 4 * box^2 * pool * job }
          - when: not(on_gpu)
            compute: { time: "pool * particle_time * (rank == ranks - 1 ? last_slowdown : 1)" }
          - when: on_gpu
            repeat: pool
            as: slot
            steps:                               # a particle's weights stay allocated until its slot is reused
              - gpu_free: { name: weights, index: slot }
              - gpu_alloc: { name: weights, index: slot, bytes: weights }
              - kernel: { name: differences, flops: 8000 * samples, bytes: weights, precision: fp32 }
              - when: parallel_weights
                kernel: { name: weights, flops: 10 * samples, bytes: 2 * weights, precision: fp32 }
                else:
                  - copy: { to: host, bytes: 4 * samples }
                  - compute: { flops: 10 * samples }
                  - copy: { to: gpu, bytes: 4 * samples }

      - when: on_gpu
        steps:
          - when: rank > 0
            steps:
              - copy: { to: host, bytes: sums, memory: pageable }
              - gpu_free: { name: maps }
              - { repeat: pool, as: slot, gpu_free: { name: weights, index: slot } }
      - { when: rank > 1, recv: { from: rank - 1 } }
      - { when: rank > 0 and ranks > 2, send: { to: rank % (ranks - 1) + 1, bytes: sums } }
      - { when: rank > 0 and rank < ranks - 1, recv: { from: "rank == 1 ? ranks - 1 : rank - 1" } }
      - { when: rank > 0 and rank < ranks - 2, send: { to: rank + 1, bytes: sums } }
      - { repeat: classes, as: class, steps: [{ when: rank == 1 + class % (ranks - 1), compute: { time: reconstruction_time } }] }
      - barrier
      - { repeat: classes, as: class, bcast: { bytes: map, root: 1 + class % (ranks - 1) } }

notes: On GPUs, the work and the memory of this RELION are illustrative, and not a measurement.
