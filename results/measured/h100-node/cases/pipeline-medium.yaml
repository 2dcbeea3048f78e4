trace: "../pipeline-medium.trace"
recorded_on:
  gpu:
    part: "h100"
