#!/bin/bash
# Eight GPUs on two nodes, with a rank for each: sbatch lockstep.sbatch wall.yaml
#SBATCH --job-name=lockstep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
# SIGTERM five minutes before the end makes the ranks write a checkpoint.
#SBATCH --signal=TERM@300

config=$1
output=${config%.yaml}.h5
resume=()
if [[ -e $output.checkpoint ]]; then resume=(--resume); fi

srun --mpi=pmix lockstep run "$config" --backend cuda -o "$output" "${resume[@]}"
