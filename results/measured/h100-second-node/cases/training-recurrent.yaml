trace: "../training-recurrent.json.gz"
recorded_on:
  gpu:
    part: "h100"
