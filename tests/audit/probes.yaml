# The audit's probe workloads. `reveals` lists the sections of a platform whose parameters a probe may respond to.
# A probe takes fewer nodes where the platform has fewer, and is passed over where the platform lacks GPUs or storage.
arithmetic:
  reveals: [node.cpu, nodes]
  workload: { nodes: 2, steps: [compute: { flops: 1e10 / ranks }] }
memory traffic:
  reveals: [node.memory]
  workload: { nodes: 1, memory: { host: 100 MB }, steps: [compute: { bytes: 100 MB }] }
memory traffic of a few cores:
  reveals: [node.memory, node.cpu]
  workload: { ranks: 1, steps: [compute: { bytes: 100 MB }, compute: { bytes: 100 MB, working_set: 1 kB }] }
memory traffic in one domain:
  reveals: [node.cpu]
  workload: { ranks: 8, oversubscribe: true, binding: close, steps: [compute: { bytes: 100 MB }, compute: { bytes: 100 MB, working_set: 100 MB }] }
measured compute:
  reveals: [node.cpu]
  workload: { ranks: 1, recorded_on: { cpu: { part: xeon-8176 } }, steps: [compute: { measured: 1 s, flops: 1e9 }] }
small messages in a node:
  reveals: [node.memory, mpi]
  workload:
    ranks: 2
    oversubscribe: true
    ranks_per_node: 2
    steps: [{ repeat: 4, sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 8 } }, sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 20 kB }]
large messages in a node:
  reveals: [node.memory, node.cpu.sockets, mpi]
  workload:
    ranks: 8
    oversubscribe: true
    ranks_per_node: 8
    steps: [sendrecv: { to: (rank + 4) % 8, from: (rank + 4) % 8, bytes: 50 MB }]
messages that fill a node's memory bus:
  reveals: [mpi.cache, mpi.cached_cost]
  workload: { nodes: 1, steps: [sendrecv: { to: (rank + 1) % ranks, from: (rank - 1) % ranks, bytes: 4 MB }] }
small messages between nodes:
  reveals: [network, mpi]
  workload:
    nodes: 2
    ranks_per_node: 1
    steps:
      - { repeat: 64, isend: { to: 1 - rank, bytes: 8 } }
      - { repeat: 64, recv: { from: 1 - rank } }
      - sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 20 kB }
large messages between nodes:
  reveals: [network, node.nics, mpi]
  workload: { nodes: 2, ranks_per_node: 1, steps: [sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 100 MB }] }
many ranks between nodes:
  reveals: [network, node.nics]
  workload:
    nodes: 64
    ranks_per_node: 8
    oversubscribe: true
    steps: [sendrecv: { to: (6 * rank^2 + 37 * rank + 11) % ranks, from: any, bytes: 10 MB }]
message between rails:
  reveals: [network.rails]
  workload:
    ranks: 16
    ranks_per_node: 8
    steps: [{ when: rank == 0, send: { to: 15, bytes: 8 } }, { when: rank == 15, recv: { from: 0 } }]
transposed ranks:
  reveals: [network.routing]
  workload:
    nodes: 128
    ranks_per_node: 8
    oversubscribe: true
    steps: [sendrecv: { to: 32 * rank % (ranks - 1) + (rank == ranks - 1) * rank, from: any, bytes: 10 MB }]
halves of the machine:
  reveals: [network]
  workload:
    nodes: 400
    ranks_per_node: 1
    steps:
      - sendrecv: { to: (rank + floor(ranks / 2)) % ranks, from: (rank - floor(ranks / 2)) % ranks, bytes: 10 MB }
      - sendrecv: { to: (rank + 8) % ranks, from: (rank - 8) % ranks, bytes: 10 MB }
collectives:
  reveals: [mpi]
  workload:
    ranks: 32
    nodes: 2
    ranks_per_node: 16
    oversubscribe: true
    steps: [allreduce: { bytes: 8 }, alltoall: { bytes: 8 }, allreduce: { bytes: 1 MB }]
wide collective:
  reveals: [mpi.lockstep_from, mpi.block_overhead, mpi.pack_rate, mpi.pack_cache, mpi.rotation_overhead]
  workload: { ranks: 128, nodes: 2, ranks_per_node: 64, oversubscribe: true, steps: [alltoall: { bytes: 64 }] }
packing beyond the cache:
  reveals: [mpi.pack_rate]
  workload: { ranks: 256, nodes: 2, ranks_per_node: 128, oversubscribe: true, steps: [alltoall: { bytes: 512 }] }
one-sided calls:
  reveals: [one_sided]
  workload:
    nodes: 2
    ranks_per_node: 1
    steps: [win_fence, accumulate: { target: 1 - rank, bytes: 1 MB }, win_fence]
shared buffer:
  reveals: [mpi.flag_latency, mpi.cell_rate]
  workload: { ranks: 8, nodes: 1, oversubscribe: true, steps: [barrier, bcast: { bytes: 256 }] }
buffers near the size of the caches:
  reveals: [mpi.cache, mpi.cached_cost]
  workload: { ranks: 64, nodes: 1, oversubscribe: true, steps: [allgather: { bytes: 32 kB }] }
few elements:
  reveals: [mpi.element_size]
  workload: { ranks: 32, nodes: 2, ranks_per_node: 16, oversubscribe: true, steps: [allreduce: { bytes: 128 }] }
polling:
  reveals: [mpi.poll_time]
  workload: { ranks: 1, steps: [{ repeat: 10, iprobe: { from: any } }] }
kernels of every precision:
  reveals: [node.gpu]
  workload:
    nodes: 1
    ranks_per_gpu: 1
    memory: { gpu: 1 GB }
    steps:
      - kernel: { flops: 1e12 / ranks, precision: fp64 }
      - kernel: { flops: 1e12 / ranks, precision: fp32 }
      - kernel: { flops: 1e12 / ranks, precision: tf32 }
      - kernel: { flops: 1e12 / ranks, precision: fp16 }
      - kernel: { flops: 1e12 / ranks, precision: fp8 }
kernels by shape:
  reveals: [node.gpu]
  workload:
    ranks: 1
    gpu_load: burst
    steps:
      - gemm: { m: 16384, n: 16384, k: 16384, precision: bf16 }
      - gemm: { m: 16, n: 64, k: 65536, precision: bf16 }
      - gemm: { m: 4096, n: 4096, k: 4096, precision: fp4 }
      - gemm: { m: 2048, n: 2048, k: 2048, precision: fp64 }
      - attention: { seq: 4096, heads: 32, head_dim: 128, backward: true, precision: bf16 }
kernel bound by memory:
  reveals: [node.gpu]
  workload: { ranks: 1, steps: [kernel: { bytes: 10 GB }] }
small kernels:
  reveals: [node.gpu]
  workload:
    ranks: 1
    steps:
      - { repeat: 20, kernel: { time: 10 ns, stream: a } }
      - gpu_sync
      - { repeat: 20, kernel: { bytes: 100 } }
allocations:
  reveals: [node.gpu.allocation_time]
  workload: { ranks: 1, steps: [gpu_alloc: { name: a, bytes: 1 MB }, gpu_free: { name: a }] }
copies from the host:
  reveals: [node.host_link]
  workload: { ranks: 2, ranks_per_gpu: 1, steps: [copy: { bytes: 1 GB, to: gpu }] }
pageable copy:
  reveals: [node.host_link, node.gpu.memory.host]
  workload: { ranks: 1, steps: [copy: { bytes: 1 GB, to: gpu, memory: pageable }] }
copy between GPUs:
  reveals: [node.gpu_link]
  workload: { ranks: 1, steps: [copy: { bytes: 1 GB, to: peer, gpu: 1 }] }
MPI on GPU buffers:
  reveals: [mpi.gpu_direct, node.host_link]
  workload: { nodes: 2, ranks_per_gpu: 1, steps: [halo: { dims: 2, bytes: 10 MB, buffer: gpu }] }
NCCL in a node, at every size:
  reveals: [nccl, node.gpu_link, node.gpu.generation]
  workload: { nodes: 1, ranks_per_gpu: 1, steps: [{ repeat: 14, as: i, nccl_allreduce: { bytes: 32 * 4^i } }] }
NCCL between nodes, at every size:
  reveals: [nccl, network.link, node.nic, node.gpu.generation]
  workload:
    nodes: 4
    ranks_per_gpu: 1
    steps: [{ repeat: 14, as: i, steps: [nccl_allreduce: { bytes: 32 * 4^i }, nccl_allgather: { bytes: 32 * 4^i }] }]
NCCL between NVLink domains:
  reveals: [nccl, node.gpu_link.domain, node.gpu_link.reduces]
  workload:
    nodes: 54
    ranks_per_gpu: 1
    steps:
      - { repeat: 8, as: i, steps: [nccl_allreduce: { bytes: 64 * 16^i }, nccl_allgather: { bytes: 64 * 16^i }] }
      - { repeat: 2, as: i, nccl_sendrecv: { to: (rank + 73) % ranks, from: (rank - 73) % ranks, bytes: 1e8^i } }
NCCL with one GPU in each node:
  reveals: [nccl]
  workload:
    nodes: 37
    ranks_per_node: 1
    steps:
      - { repeat: 6, as: i, steps: [nccl_allgather: { bytes: 4096 * 8^i }, nccl_allreduce: { bytes: 4096 * 8^i }] }
      - { repeat: 2, as: i, nccl_sendrecv: { to: (rank + 18) % ranks, from: (rank - 18) % ranks, bytes: 1e8^i } }
NCCL messages from one GPU to all others:
  reveals: [nccl.pxn]
  workload: { nodes: 36, ranks_per_gpu: 1, steps: [nccl_alltoallv: { bytes: (rank == 0) * 100 MB }] }
file read into a GPU:
  reveals: [storage.client.gpu_direct]
  workload: { ranks: 1, steps: [read: { file: in, bytes: 1 GiB, buffer: gpu }] }
small NCCL messages:
  reveals: [nccl.messages]
  workload: { nodes: 2, ranks_per_gpu: 1, steps: [nccl_alltoall: { bytes: 256 }, nccl_alltoall: { bytes: 100 kB }] }
large NCCL messages:
  reveals: [nccl.messages, network.link]
  workload: { nodes: 2, ranks_per_gpu: 1, steps: [nccl_alltoall: { bytes: 1 GB }] }
one stream of file data:
  reveals: [storage]
  workload:
    ranks: 1
    files: { out: { cache: direct }, in: { cache: direct } }
    steps: [write: { file: out, bytes: 1 GiB }, read: { file: in, bytes: 1 GiB }]
file on one target:
  reveals: [storage.client, storage.request_size]
  workload: { ranks: 1, files: { in: { cache: direct, stripe: { count: 1 } } }, steps: [read: { file: in, bytes: 1 GiB }] }
checkpoint:
  reveals: [storage]
  workload:
    nodes: 16
    ranks_per_node: 4
    steps: [write: { file: out, bytes: 256 MiB }, sync: { file: out }]
restart of many nodes:
  reveals: [storage.nics, storage.servers, storage.targets_per_server]
  workload: { nodes: 400, ranks_per_node: 4, steps: [read: { file: in, bytes: 32 MiB }] }
small file calls:
  reveals: [storage]
  workload:
    nodes: 4
    ranks_per_node: 4
    steps: [read: { file: in, bytes: 2 MiB, call_size: 64 KiB }]
interleaved writes:
  reveals: [storage]
  workload:
    nodes: 4
    ranks_per_node: 1
    steps: [write: { file: out, shared: true, bytes: 512 KiB, call_size: 4 KiB, stride: 16 KiB }]
many writers of few stripes:
  reveals: [storage.locks.sharing, storage.target.jitter, storage.server_cache]
  workload:
    nodes: 16
    ranks_per_node: 4
    files: { out: { cache: direct, stripe: { count: 2 } } }
    steps: [write: { file: out, shared: true, bytes: 8 MiB }, barrier, read: { file: out, shared: true, bytes: 8 MiB }]
wide file:
  reveals: [storage.targets_per_server]
  workload: { ranks: 1, files: { out: { stripe: { count: all } } }, steps: [write: { file: out, bytes: 1 MiB }] }
large file:
  reveals: [storage.target.size]
  workload: { ranks: 1, files: { in: { size: 100 GB, stripe: { count: 1 } } }, steps: [read: { file: in, bytes: 1 MiB }] }
striped directory:
  reveals: [storage.metadata.servers]
  workload:
    nodes: 16
    ranks_per_node: 4
    files: { many: { directory: striped } }
    steps: [{ repeat: 4, as: i, steps: [stat: { file: many, index: 4 * rank + i }] }]
metadata:
  reveals: [storage.metadata]
  workload:
    nodes: 8
    ranks_per_node: 4
    files: { many: { directory: shared } }
    steps: [{ repeat: 8, as: i, steps: [create: { file: many, index: 8 * rank + i }, stat: { file: many, index: i }] }]
collective write:
  reveals: [mpiio]
  workload:
    nodes: 4
    ranks_per_node: 4
    files: { out: { stripe: { count: 2 } } }
    steps: [write: { file: out, shared: true, via: collective, bytes: 8 MiB, call_size: 64 KiB, stride: 1 MiB }]
scratch disks:
  reveals: [storage.scratch]
  workload:
    ranks: 2
    files: { "*": { tier: scratch } }
    steps: [write: { file: out, bytes: 1 GiB }, sync: { file: out }, read: { file: in, bytes: 16 MiB, call_size: 64 KiB }]
burst buffer:
  reveals: [storage.burst_buffer]
  workload:
    ranks: 2
    files: { "*": { tier: burst_buffer } }
    steps: [write: { file: out, bytes: 1 GiB }, sync: { file: out }, read: { file: in, bytes: 256 MiB }]
