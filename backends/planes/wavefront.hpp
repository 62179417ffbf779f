// The wavefront kernel as a C++ template, and the interpreter that can take its stages.
#pragma once

#include "backends/planes/instructions.hpp"
#include "backends/tiling/kernels.hpp"
#include "equations/rows.hpp"

#define GLOBAL
#ifndef LOCKSTEP_INDEPENDENT
#define LOCKSTEP_INDEPENDENT
#endif

namespace lockstep::planes {

// Takes a stage as step_cells does. The temporary rows of a block's threads follow its rings.
template <class T, int Width>
LOCKSTEP_INLINE void interpret_cells(const PlaneArguments* args, int loop, T* memory, const int* at,
                                     const T* c, const T* signals, int corner, int columns,
                                     int rows, int thread, int threads) {
  const PlaneLaunch& launch = args->launch;
  const auto* code = reinterpret_cast<const RowInstruction*>(args->tables + launch.instructions_at);
  const Listing listing = reinterpret_cast<const Listing*>(args->tables + launch.listings_at)[loop];
  T* temporaries = memory + launch.slots * launch.area + thread * Width;
  const auto row = [&](const RowOperand& operand, int first) {
    return operand.ring < 0
               ? temporaries + operand.column * threads * Width
               : memory + (at[operand.ring] + operand.row * launch.pitch + operand.column + first);
  };
  for (int n = listing.begin; n < listing.loop_begin; ++n) {
    const RowInstruction& leaf = code[n];
    const auto given = static_cast<T>(leaf.value);
    const T value = leaf.op == Op::constant  ? given
                    : leaf.op == Op::signal  ? signals[leaf.index]
                    : leaf.op == Op::at_wall ? is_equal(c[leaf.index], given)
                                             : c[leaf.index];
    T* to = row(leaf.result, 0);
    for (int i = 0; i < lesser(columns, Width); ++i) to[i] = value;
  }
  for (int begin = corner; begin < corner + rows * launch.pitch; begin += launch.pitch) {
    for (int first = begin; first < begin + columns; first += Width) {
      for (int n = listing.loop_begin; n < listing.end; ++n) {
        const RowInstruction& step = code[n];
        operate_on_rows<T>(step.op, row(step.operands[0], first), row(step.operands[1], first),
                           row(step.operands[2], first), row(step.result, first),
                           lesser(begin + columns - first, Width));
      }
    }
  }
}

// `step_cells` is anything that can be called as that function is.
template <class real, class StepCells, class Block = SerialBlock>
struct Wavefront {
  // A stage reads at most 17 planes of 32 fields, and 64 more for RK4, and writes 64 fields.
  static constexpr int MOST_RINGS = 672;
  static constexpr bool SERIAL = Block::serial;
  StepCells step_cells;
  Block thread_block = {};

  LOCKSTEP_INLINE int thread_rank() { return thread_block.rank(); }
  LOCKSTEP_INLINE int block_size() { return thread_block.size(); }
  LOCKSTEP_INLINE void sync_global() { thread_block.barrier(); }

#include "backends/planes/skeleton/common.hpp"
#include "backends/planes/skeleton/wavefront.hpp"
};

}  // namespace lockstep::planes

#undef GLOBAL
