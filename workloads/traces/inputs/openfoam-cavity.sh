#!/usr/bin/env bash
# Writes a case for icoFoam into the current folder: ten steps of Debian's cavity, made a cube of 48^3 cells.
set -euo pipefail

cp -r /usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity/* .
sed -i 's/(20 20 1)/(48 48 48)/; s/ 0\.1)/ 1)/; s/type empty/type wall/' system/blockMeshDict
sed -i 's/empty/noSlip/' 0/U
sed -i 's/empty/zeroGradient/' 0/p
sed -i 's/^deltaT.*/deltaT 0.001;/; s/^endTime.*/endTime 0.01;/; s/^writeInterval.*/writeInterval 10;/' system/controlDict
blockMesh
