trace: "../training-convolutions-2.json.gz"
recorded_on:
  gpu:
    part: "h100"
