# LAMMPS with the ReaxFF force field, on its HNS example. scripts/learn-workloads learns it from LAMMPS of 22 July 2025 on
# 4 to 32 ranks. The crystal has 304 atoms in each of 64 x 64 x 32 cells.
extends: learned/reaxff.yaml
name: lammps-reaxff
ranks: 3072
params: { atoms: 304 * 64 * 64 * 32, steps: 100 }
