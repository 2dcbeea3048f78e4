#!/usr/bin/env bash
# Writes inputs for a few SCF steps of 64 silicon atoms: espresso.in for Quantum ESPRESSO, and cp2k.in for CP2K.
set -euo pipefail

atoms() {
  for cell in {0,4}\ {0,4}\ {0,4}; do
    for site in "0 0 0" "0 2 2" "2 0 2" "2 2 0" "1 1 1" "1 3 3" "3 1 3" "3 3 1"; do
      echo "$cell $site" | awk '{ print "Si", ($1 + $4) / 8, ($2 + $5) / 8, ($3 + $6) / 8 }'
    done
  done
}

cat >espresso.in <<END
&control calculation = 'scf', pseudo_dir = '/usr/share/espresso/pseudo', disk_io = 'none' /
&system ibrav = 1, celldm(1) = 20.5, nat = 64, ntyp = 1, ecutwfc = 20 /
&electrons electron_maxstep = 3, scf_must_converge = .false. /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS crystal
$(atoms)
K_POINTS gamma
END

cat >cp2k.in <<END
&GLOBAL
  PROJECT silicon
  RUN_TYPE ENERGY
  PRINT_LEVEL LOW
&END
&FORCE_EVAL
  &DFT
    BASIS_SET_FILE_NAME GTH_BASIS_SETS
    POTENTIAL_FILE_NAME GTH_POTENTIALS
    &MGRID
      CUTOFF 200
    &END
    &SCF
      MAX_SCF 5
      &OT
      &END
    &END
    &XC
      &XC_FUNCTIONAL PADE
      &END
    &END
  &END
  &SUBSYS
    &CELL
      ABC 10.86 10.86 10.86
    &END
    &COORD
      SCALED
$(atoms)
    &END
    &KIND Si
      BASIS_SET DZVP-GTH
      POTENTIAL GTH-PADE-q4
    &END
  &END
&END
END
