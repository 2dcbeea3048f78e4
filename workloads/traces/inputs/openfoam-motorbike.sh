#!/usr/bin/env bash
# Writes a case for simpleFoam into the current folder: Debian's motorBike, meshed with about 350,000 cells.
set -euo pipefail

examples=/usr/share/doc/openfoam-examples/examples
cp -r $examples/incompressible/simpleFoam/motorBike/* .
gunzip -r .
mkdir -p constant/triSurface
cp $examples/resources/geometry/motorBike.obj.gz constant/triSurface
sed -i '/#include "/d; s/^endTime.*/endTime 20;/; s/^writeFormat.*/writeFormat ascii;/' system/controlDict
# On some partitions, a single solution of the pressure otherwise takes hundreds of sweeps.
sed -i 's/solver *GAMG;/& maxIter 10;/' system/fvSolution
surfaceFeatureExtract
blockMesh
snappyHexMesh -overwrite
rm -rf 0
cp -r 0.orig 0
potentialFoam -writephi
