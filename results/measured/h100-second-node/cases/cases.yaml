cases:
  kernels:
    platform: "fitted.yaml"
    tables: ["kernels.csv"]
  pipeline-steps:
    platform: "fitted.yaml"
    tables: ["pipeline-steps.csv"]
  training-profiled:
    platform: "hardware.yaml"
    tables: ["training-profiled.csv"]
