#!/usr/bin/env bash
# Divides the OpenFOAM case in the current folder among $1 ranks. Debian's OpenFOAM is built without Scotch, so Scotch's own
# program partitions the graph of the cells. The mesh must be stored as text.
set -euo pipefail

labels() { sed -n '/^(/,/^)/{/^[0-9]/p}' "constant/polyMesh/$1"; }
header() { echo "FoamFile { version 2.0; format ascii; class $1; object $2; }"; }

paste <(labels neighbour) <(labels owner) | awk '
  NF == 2 && !seen[$1, $2]++ {
    peers[$1] = peers[$1] " " $2; peers[$2] = peers[$2] " " $1; ++degree[$1]; ++degree[$2]; arcs += 2
    if ($1 >= cells) cells = $1 + 1
  }
  END { print 0; print cells, arcs; print "0 000"; for (cell = 0; cell < cells; ++cell) print degree[cell] peers[cell] }
' | scotch_gpart "$1" | awk 'NR == 1 { print $1 "(" } NR > 1 { print $2 } END { print ")" }' |
  cat <(header labelList parts) - >constant/parts
{
  header dictionary decomposeParDict
  echo "numberOfSubdomains $1; method manual; coeffs { dataFile \"parts\"; }"
} >system/decomposeParDict
decomposePar -force
