trace: "../pipeline-small.trace"
recorded_on:
  gpu:
    part: "h100"
