# OpenFOAM's simpleFoam on the motorBike tutorial, divided by Scotch. scripts/learn-workloads learns it from Debian's
# OpenFOAM 1912 on 4 to 32 ranks. The sizes are those of the usual benchmark. Its file calls are the solver's start-up.
extends: learned/motorbike.yaml
name: openfoam-motorbike
params: { cells: 1.9e6, iterations: 100 }

# A recording shows neither of these, so both are estimates. The pressure solver sweeps over 85 B for each cell: three faces
# with a coefficient and two indexes each, and five vectors. Its coarser levels double that.
working_set: 170 B * cells / ranks
memory_bound: 0.4
