#!/bin/bash
#SBATCH --job-name=keyfold-petsc
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=64
#SBATCH --exclusive
#SBATCH --time=00:30:00

# Strong and weak scaling on 1, 2, 4... nodes, with a rank on each core. Change the lines above to
# fit the cluster, and run: sbatch petsc-scaling.sbatch PATH/keyfold-bench-petsc

set -euo pipefail
bench=${1:?give the path of keyfold-bench-petsc}
export OMP_NUM_THREADS=1 OMP_PROC_BIND=false

for ((nodes = 1; nodes <= SLURM_JOB_NUM_NODES; nodes *= 2)); do
  launch=(srun "--nodes=$nodes" "--ntasks=$((nodes * SLURM_NTASKS_PER_NODE))" --cpu-bind=cores)
  "${launch[@]}" "$bench" -scale 64 >>"strong-$SLURM_JOB_ID.txt"
  # With 32-bit indices, a grid of over 2^31 points is refused.
  "${launch[@]}" "$bench" -weak -scale 0.5 >>"weak-$SLURM_JOB_ID.txt"
done
