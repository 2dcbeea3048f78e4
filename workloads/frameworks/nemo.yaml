# Fitted to bridge-experts-b200-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   host.expert_layer: ± 14.2%
extends: behaviour/nemo-dense.yaml
host:
  expert_layer: 3.85 ms
fitted_rows: 00736c40 1691223e 1e836ad2 2352d224 49903637 62bbfca2 651da3bb 6b301d29 6e46bbfa 6ed9b4a8 72337228 82497b8b 8cb07d76 ac7792f2 d6b4fa00 d7ba5a7e dc6f1145 e86de53b ee2b6475 ee4e997f
