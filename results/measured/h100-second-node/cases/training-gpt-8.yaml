trace: "../training-gpt-8.json.gz"
recorded_on:
  gpu:
    part: "h100"
