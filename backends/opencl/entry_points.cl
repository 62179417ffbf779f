// The kernels. Building one takes seconds, so a program has only the one that the host selects.

#if defined(TILED)
// The block's size is left open. One build then serves every grid, and NVIDIA's compiler would
// ignore its cap on registers if the size were stated.
kernel void entry(const LaunchParameters launch, global const Byte* tables, global const Byte* in,
                  global Byte* out, global const Byte* signals, global Byte* samples,
                  local real* shared) {
  const KernelArguments args = {launch, tables, in, out, signals, samples};
  advance_tile(&args, get_group_id(0), shared);
}
#elif defined(PLAIN_THREADS)
kernel __attribute__((reqd_work_group_size(PLAIN_THREADS, 1, 1))) void entry(
    const LaunchParameters launch, global const Byte* tables, global const Byte* restrict in,
    global Byte* restrict out, global const Byte* signals, global Byte* samples) {
  const KernelArguments args = {launch, tables, in, out, signals, samples};
  step_plain_tile(&args, get_group_id(0), PLAIN_THREADS);
}
#elif defined(STREAMING)
kernel void entry(const PlaneLaunch launch, global const Byte* tables, global const Byte* restrict in,
                  global Byte* restrict out, global const Byte* signals, global Byte* samples,
                  local real* shared) {
  const PlaneArguments args = {launch, tables, in, out, signals, samples, 0};
  stream_tile(&args, get_group_id(0), shared);
}
#elif defined(WAVEFRONT)
kernel void entry(const PlaneLaunch launch, global const Byte* tables, global const Byte* in,
                  global Byte* out, global const Byte* signals, global Byte* samples,
                  global Byte* memory) {
  const PlaneArguments args = {launch, tables, in, out, signals, samples, memory};
  sweep_tiles(&args, get_group_id(0));
}
#elif defined(FOURIER)
kernel void entry(const FourierLaunch launch, global const real* restrict state,
                  global const real* restrict phases, global real* restrict sums) {
  add_to_sums(&launch, get_global_id(0), state, phases, sums);
}
#elif defined(PEAK_FLOPS)
kernel void entry(const float factor, global real* sink) {
  const real result = run_chains(thread_rank(), factor);
  if (result < 0) *sink = result;
}
#endif
