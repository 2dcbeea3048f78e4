#!/usr/bin/env bash
# Writes laplace.txt for the example program of MUMPS: the 7-point Laplacian on 36^3 points, and a right-hand side.
set -euo pipefail

awk -v n=36 'BEGIN {
  print n^3; print 7 * n^3 - 6 * n^2
  for (i = 1; i <= n^3; ++i) {
    print i, i, 6.0
    for (step = 1; step < n^3; step *= n) {
      if (int((i - 1) / step) % n > 0) print i, i - step, -1.0 "\n" i - step, i, -1.0
    }
  }
  for (i = 1; i <= n^3; ++i) print 1.0
}' >laplace.txt
