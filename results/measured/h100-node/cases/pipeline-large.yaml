trace: "../pipeline-large.trace"
recorded_on:
  gpu:
    part: "h100"
