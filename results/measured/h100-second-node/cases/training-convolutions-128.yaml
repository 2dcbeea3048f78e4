trace: "../training-convolutions-128.json.gz"
recorded_on:
  gpu:
    part: "h100"
