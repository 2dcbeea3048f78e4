#!/usr/bin/env bash
# Writes LU.dat for ScaLAPACK's xdlu: one matrix of order 1,024 on the squarest grid of $1 ranks.
set -euo pipefail

rows=1
for ((count = 1; count * count <= $1; ++count)); do (($1 % count)) || rows=$count; done
printf '%s\n' "'LU'" "'MPI'" "'LU.out'" 6 1 1024 1024 1 32 1 1 1 1 1 $rows $(($1 / rows)) 1.0 F >LU.dat
