// What the skeletons of kernels need from their compiler, for a block of emulated warps.
#pragma once

#include <bit>
#include <cmath>

#include "emulated_block.hpp"

using Index = long;
using Byte = char;
struct Range {
  Index begin, end;
};

static lockstep::EmulatedBlock* emulated_block;

#define lesser(a, b) ((a) < (b) ? (a) : (b))
#define greater(a, b) ((a) > (b) ? (a) : (b))
#define mul_add std::fma
#define GLOBAL
#define SHARED
#define LOCKSTEP_INLINE static inline
#define LOCKSTEP_UNROLL
#define LOCKSTEP_UNROLL_BY(count)
#define KEEP_ADDRESS(pointer)
#define as_ulong std::bit_cast<unsigned long>
#define as_double std::bit_cast<double>
#define as_uint std::bit_cast<unsigned>
#define as_float std::bit_cast<float>
#define prefetch_line(at)
#define thread_rank emulated_block->rank
#define sync_warps emulated_block->barrier
#define sync_warp() in_whole_warp(true)
#define in_whole_warp(holds) emulated_block->vote(holds, __LINE__)
#define shuffle(value, lanes) (real) emulated_block->from_lane(value, lanes, __LINE__)
