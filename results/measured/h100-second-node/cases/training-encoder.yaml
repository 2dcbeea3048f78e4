trace: "../training-encoder.json.gz"
recorded_on:
  gpu:
    part: "h100"
