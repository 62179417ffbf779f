// Steps one scheme over this rank's parts: streams, devices, ranks and out of core in one loop.
#pragma once

#include "engine/run/pacer.hpp"
#include "engine/split/halo_exchange.hpp"
#include "engine/split/placement.hpp"

namespace lockstep {

// Every rank makes the same calls of begin and advance.
class SplitStepper {
 public:
  SplitStepper(const Scheme& scheme, const Machine& machine, const Placement& placement);
  ~SplitStepper();

  // Queues a copy to cells of one of this rank's parts from host memory, in which they are numbered
  // `owned.shift` higher. The memory is in use until the event has passed.
  EventPtr write(const OwnedRange& owned, const StateLayout& layout, std::byte* memory);
  // The same in either direction for one field's array, which numbers cells as their owner does.
  EventPtr write(const OwnedRange& owned, const FieldArray& array);
  EventPtr read(const OwnedRange& owned, const FieldArray& array);
  // The same for Fourier sums, as PartSums takes them.
  void write(const OwnedRange& owned, SumNumber number, std::span<const std::byte> from);
  void read(const OwnedRange& owned, SumNumber number, std::span<std::byte> to);

  // Once all cells are written: fills the halos, and runs each kernel once so that it is loaded.
  void begin();
  // After some cells have been written again, only this is needed.
  void fill_halos();

  // Takes at most Placement::window steps, and returns the seconds that they took. `signals` is
  // [step][signal]. On rank 0 it fills `samples`, which is [sample][tap].
  double advance(Range steps, std::span<const double> signals, std::span<double> samples);
  // Runs a pass of no steps and waits for it. A GPU that has been idle for long starts slowly,
  // which a benchmark should not count.
  void warm_up();

  Pacer make_pacer(Index checkpoint_every, bool paced) const;
  const Placement& placement() const { return placement_; }
  // The steps of a full pass.
  Index depth() const { return depth_; }

 private:
  void add_part(Index number, const std::shared_ptr<Device>& device, Index window);
  Part& part_of(const OwnedRange& owned);
  Part& part_to_write(const OwnedRange& owned);
  void pass(Part& part, Queue& queue, Advance advance, Range region);
  void pass_and_exchange(const Advance& advance);
  Index steps_of_pass(Range left) const;
  void gather_samples(Range steps, std::span<double> samples);

  const Scheme& scheme_;
  const Machine& machine_;
  Placement placement_;
  const Partition& partition_ = placement_.partition;
  bool in_place_;
  Index reach_;
  Index halo_ = 0;
  Index depth_;
  std::vector<Part> parts_;
  std::optional<HaloExchange> exchange_;              // absent if no part has a halo
  int side_ = 0;                                      // the buffer that holds the state
  Index exchange_steps_ = partition_.exchange_depth;  // for planes, a whole number of passes
  Index halo_steps_ = 0;                              // how many more steps the halos last
};

}  // namespace lockstep
