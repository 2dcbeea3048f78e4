trace: "../training-gpt-4.json.gz"
recorded_on:
  gpu:
    part: "h100"
