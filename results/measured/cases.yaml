# The cases that `forerun validate` runs. Each limit lies just beyond the current error, to catch a regression; it is not a goal.
cases:
  network-bed: { platform: bed/fitted.yaml, tables: [bed/runs.csv, bed/one-sided.csv], limits: { median: 0.05, worst: 0.125 } }
  network-bed-two-sided: { platform: bed/fitted.yaml, tables: [bed/runs.csv], limits: { median: 0.05, p90: 0.1 } }
  archer2: { platform: archer2/fitted.yaml, tables: [archer2/large.csv], limits: { median: 0.08, p90: 0.29, coverage: 0.8 } }
  archer2-32: { platform: archer2, tables: [archer2/32-nodes.csv], limits: { median: 0.1, p90: 0.26, worst: 0.4, coverage: 0.8 } }
  archer: { platform: archer/fitted.yaml, tables: [archer/large.csv], limits: { median: 0.325, p90: 0.76, coverage: 0.8 } }
  cirrus: { platform: cirrus/fitted.yaml, tables: [cirrus/large.csv], limits: { median: 0.21, p90: 0.68, coverage: 0.8 } }
  athena: { platform: athena/fitted.yaml, tables: [athena/large.csv], limits: { median: 0.215, p90: 0.57, coverage: 0.8 } }
  relion: { platform: bed/fitted.yaml, tables: [relion/runs.csv], limits: { worst: 0.15 } }
  file-bed-four: { platform: file-bed/four-fitted.yaml, tables: [file-bed/four-runs.csv], limits: { median: 0.025, worst: 0.05 } }
  file-bed-two: { platform: file-bed/two-fitted.yaml, tables: [file-bed/two-runs.csv], limits: { median: 0.045, worst: 0.14 } }
  cosma6-files: { platform: cosma6/files-fitted.yaml, tables: [cosma6/files-large.csv], limits: { median: 0.16, worst: 0.3 } }
  cirrus-files: { platform: cirrus/files-fitted.yaml, tables: [cirrus/files-large.csv], limits: { median: 0.08, worst: 0.14 } }
  cosma5-files: { platform: cosma5/files-fitted.yaml, tables: [cosma5/files-large.csv], limits: { median: 0.16, worst: 0.32 } }
  archer2-files: { platform: archer2/files-fitted.yaml, tables: [archer2/files-large.csv], limits: { median: 0.16, worst: 0.21 } }
  cori-files: { platform: cori/files-fitted.yaml, tables: [cori/files-large.csv], limits: { median: 0.09, worst: 0.32 } }
  oprael-files: { platform: oprael/files-fitted.yaml, tables: [oprael/files-large.csv], limits: { median: 0.135, worst: 0.4 } }
  vast-files: { platform: vast/files-fitted.yaml, tables: [vast/files-large.csv], limits: { median: 0.135, worst: 1.7 } }
  spechpc-8360y: { platform: cpus/xeon-8360y.yaml, tables: [cpus/spechpc-8360y.csv], limits: { median: 0.03, p90: 0.32, coverage: 0.75 } }
  spechpc-8470: { platform: cpus/xeon-8470.yaml, tables: [cpus/spechpc-8470.csv], limits: { median: 0.085, p90: 0.34, coverage: 0.8 } }
  opensbli-archer2: { platform: archer2/fitted.yaml, tables: [opensbli/archer2.csv], limits: { median: 0.34 } }
  opensbli-archer: { platform: archer/fitted.yaml, tables: [opensbli/archer.csv], limits: { median: 0.21 } }
  opensbli-cirrus: { platform: cirrus/fitted.yaml, tables: [opensbli/cirrus.csv], limits: { median: 0.1 } }
  motorbike-alaska: { platform: alaska/ib-fitted.yaml, tables: [alaska/ib-motorbike.csv], limits: { median: 0.125, worst: 0.23 } }
  a100-80gb-gemm: { platform: kernels/a100-80gb/hardware.yaml, tables: [kernels/a100-80gb/gemm-test.csv], limits: { median: 0.06, p90: 0.18, coverage: 0.8 } }
  a100-80gb-gemm-datasheet: { platform: kernels/a100-80gb/datasheet.yaml, tables: [kernels/a100-80gb/gemm-fit.csv, kernels/a100-80gb/gemm-test.csv], limits: { median: 0.095, p90: 0.23, coverage: 0.8 } }
  a100-80gb-attention: { platform: kernels/a100-80gb/hardware.yaml, tables: [kernels/a100-80gb/attention-test.csv], limits: { median: 0.03, p90: 0.16, coverage: 0.8 } }
  a100-80gb-attention-datasheet: { platform: kernels/a100-80gb/datasheet.yaml, tables: [kernels/a100-80gb/attention-fit.csv, kernels/a100-80gb/attention-test.csv], limits: { median: 0.065, p90: 0.24, coverage: 0.8 } }
  a100-80gb-nccl: { platform: kernels/a100-80gb/hardware.yaml, tables: [kernels/a100-80gb/nccl-test.csv], limits: { median: 0.07, p90: 0.2 } }
  h100-gemm: { platform: kernels/h100/hardware.yaml, tables: [kernels/h100/gemm-test.csv], limits: { median: 0.075, p90: 0.22, coverage: 0.8 } }
  h100-gemm-datasheet: { platform: kernels/h100/datasheet.yaml, tables: [kernels/h100/gemm-fit.csv, kernels/h100/gemm-test.csv], limits: { median: 0.11, p90: 0.27, coverage: 0.8 } }
  h100-attention: { platform: kernels/h100/hardware.yaml, tables: [kernels/h100/attention-test.csv], limits: { median: 0.055, p90: 0.2, coverage: 0.8 } }
  h100-attention-datasheet: { platform: kernels/h100/datasheet.yaml, tables: [kernels/h100/attention-fit.csv, kernels/h100/attention-test.csv], limits: { median: 0.065, p90: 0.19, coverage: 0.8 } }
  h100-nccl: { platform: kernels/h100/hardware.yaml, tables: [kernels/h100/nccl-test.csv], limits: { median: 0.05, p90: 0.16 } }
  b200-gemm: { platform: kernels/b200/hardware.yaml, tables: [kernels/b200/gemm-test.csv], limits: { median: 0.07, p90: 0.25, coverage: 0.8 } }
  b200-gemm-datasheet: { platform: kernels/b200/datasheet.yaml, tables: [kernels/b200/gemm-fit.csv, kernels/b200/gemm-test.csv], limits: { median: 0.09, p90: 0.26, coverage: 0.8 } }
  b200-attention: { platform: kernels/b200/hardware.yaml, tables: [kernels/b200/attention-test.csv], limits: { median: 0.055, p90: 0.4, coverage: 0.8 } }
  b200-attention-datasheet: { platform: kernels/b200/datasheet.yaml, tables: [kernels/b200/attention-fit.csv, kernels/b200/attention-test.csv], limits: { median: 0.055, p90: 0.4, coverage: 0.8 } }
  b200-nccl: { platform: kernels/b200/hardware.yaml, tables: [kernels/b200/nccl-test.csv], limits: { median: 0.055, p90: 0.19 } }
  v100-pcie-gemm-datasheet: { platform: kernels/v100-pcie/datasheet.yaml, tables: [kernels/v100-pcie/gemm.csv], limits: { median: 0.12, p90: 0.16, coverage: 0.8 } }
  v100-pcie-memory-datasheet: { platform: kernels/v100-pcie/datasheet.yaml, tables: [kernels/v100-pcie/memory.csv], limits: { median: 0.02, p90: 0.12, coverage: 0.8 } }
  a100-pcie-gemm-datasheet: { platform: kernels/a100-pcie/datasheet.yaml, tables: [kernels/a100-pcie/gemm.csv], limits: { median: 0.135, p90: 0.45, coverage: 0.75 } }
  a100-pcie-memory-datasheet: { platform: kernels/a100-pcie/datasheet.yaml, tables: [kernels/a100-pcie/memory.csv], limits: { median: 0.025, p90: 0.11, coverage: 0.8 } }
  polaris: { platform: polaris/fitted.yaml, tables: [polaris/large.csv], limits: { median: 0.065, p90: 0.3, coverage: 0.8 } }
  polaris-256: { platform: polaris, tables: [polaris/256-nodes.csv], limits: { median: 0.075, p90: 0.24, worst: 0.7, coverage: 0.8 } }
  h100: { platform: h100/fitted.yaml, tables: [h100/large.csv], limits: { median: 0.035, p90: 0.13, coverage: 0.8 } }
  h100-10: { platform: h100-cluster, tables: [h100/10-nodes.csv], limits: { median: 0.065, p90: 0.165, coverage: 0.8 } }
  nvl72-one-rack: { platform: gb200-nvl72, tables: [nvl72/one-rack.csv], limits: { median: 0.13, p90: 0.18 } }
  nvl72-two-racks: { platform: gb200-nvl72, tables: [nvl72/two-racks.csv], limits: { median: 0.095, p90: 0.11 } }
  pearl: { platform: pearl/hardware.yaml, tables: [pearl/large.csv], limits: { median: 0.065, worst: 0.23 } }
  bridge-b200: { platform: dgx-b200-pod, tables: [training/bridge-b200-test.csv], limits: { median: 0.045, worst: 0.045 } }
  bridge-experts-h100: { platform: dgx-h100-pod, tables: [training/bridge-experts-h100-test.csv], limits: { median: 0.06, worst: 0.09 } }
  bridge-h100: { platform: dgx-h100-pod, tables: [training/bridge-h100-test.csv], limits: { median: 0.05, worst: 0.05 } }
  calculon-a100-80gb: { platform: dgx-a100-pod, tables: [training/calculon-a100-80gb-test.csv], limits: { median: 0.04, worst: 0.055 } }
  dgxc-h100-80gb: { platform: dgx-h100-pod, tables: [training/dgxc-h100-80gb-test.csv], limits: { median: 0.03, worst: 0.09 } }
  foundry-a100-40gb: { platform: training/a100-40gb.yaml, tables: [training/foundry-a100-40gb-test.csv], limits: { median: 0.03, worst: 0.075 } }
  foundry-a100-80gb: { platform: dgx-a100-pod, tables: [training/foundry-a100-80gb-test.csv], limits: { median: 0.04, worst: 0.185 } }
  simumax-b200: { platform: dgx-b200-pod, tables: [training/simumax-b200-test.csv], limits: { median: 0.05, worst: 0.18 } }
  vtrain-one-a100: { platform: training/a100-4-nics.yaml, tables: [training/vtrain-one-a100-test.csv], limits: { median: 0.095, worst: 0.23 } }
  vtrain-several-a100: { platform: training/a100-4-nics.yaml, tables: [training/vtrain-several-a100-test.csv], limits: { median: 0.095, worst: 0.485 } }
  h100-node-kernels: { platform: h100-node/cases/fitted.yaml, tables: [h100-node/cases/kernels.csv], limits: { median: 0.08, p90: 0.39, coverage: 0.8 } }
  h100-node-steps: { platform: h100-node/cases/fitted.yaml, tables: [h100-node/cases/pipeline-steps.csv], limits: { median: 0.1, worst: 0.31 } }
  h100-node-recorded: { platform: h100-node/cases/hardware.yaml, tables: [h100-node/cases/pipeline-recorded.csv], limits: { median: 0.09, worst: 0.135 } }
  h100-node-profiled: { platform: h100-node/cases/hardware.yaml, tables: [h100-node/cases/training-profiled.csv], limits: { median: 0.02, worst: 0.06 } }
  h100-second-shipped: { platform: h100-second-node/cases/hardware.yaml, tables: [h100-second-node/cases/kernels.csv], limits: { median: 0.12, coverage: 0.65 } }
  h100-second-profiled: { platform: h100-second-node/cases/hardware.yaml, tables: [h100-second-node/cases/training-profiled.csv], limits: { median: 0.03, worst: 0.45 } }
  h200-node-shipped: { platform: h200-node/cases/hardware.yaml, tables: [h200-node/cases/kernels.csv], limits: { median: 0.15, coverage: 0.75 } }
  h200-node-profiled: { platform: h200-node/cases/hardware.yaml, tables: [h200-node/cases/training-profiled.csv], limits: { median: 0.17, worst: 0.62 } }
  h200-node-moved: { platform: h200-node/cases/hardware.yaml, tables: [h200-node/moved.csv], limits: { median: 0.055, worst: 0.18 } }
