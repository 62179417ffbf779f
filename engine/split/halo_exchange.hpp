// The parts of a split scheme, and how their halos are filled from this rank or another.
#pragma once

#include "engine/machine.hpp"
#include "engine/split/part_sums.hpp"
#include "engine/split/partition.hpp"

namespace lockstep {

// One stretch of cells, on its device.
struct Part {
  Index number = 0;  // in the partition
  Range owned;
  StateLayout layout;  // of either buffer: the owned cells and their halos
  std::shared_ptr<Device> device;
  std::unique_ptr<Program> program;
  std::array<std::shared_ptr<Buffer>, 2> state;  // the same one twice, if it is advanced in place
  std::shared_ptr<Buffer> spare;                 // may be null
  MirroredBuffer signals, samples;
  PartSums sums;
  std::unique_ptr<Staging> outgoing, incoming;  // halos that go by way of the host

  // Last, so that their work ends before the memory goes.
  std::unique_ptr<Queue> compute, transfer;
  EventPtr edges_done;  // all that other parts need of the current buffer is there
  EventPtr halos_done;  // the exchange has filled its halos, and read what goes to the host
  std::array<EventPtr, 2> read_done;  // the host has its copy of a buffer
  EventPtr spare_read_done;
};

class HaloExchange {
 public:
  // `parts` are this rank's that own any cells.
  HaloExchange(const Scheme& scheme, const Partition& partition, Index halo, std::span<Part> parts,
               const Machine& machine);

  // Queues the copies within this rank, behind each part's edges_done. Work queued between start
  // and finish runs beside them.
  void start(int side);
  // Exchanges halos with other ranks, and makes each part's later work wait until they are in
  // place.
  void finish(int side);

 private:
  // One that goes by way of the host has two halves, each with `from` or `to` null, and the other
  // half is on rank `peer`.
  struct Transfer {
    Part* from;
    Part* to;
    int peer;
    Range cells;  // as `from` numbers them
    Index shift;
    Index staged_at = 0;
  };
  StateLayout staged(const Transfer& transfer) const { return {scheme_, transfer.cells}; }

  const Scheme& scheme_;
  std::span<Part> parts_;
  const Machine& machine_;
  std::vector<Transfer> transfers_;
  struct Mail {
    std::vector<Message> sends, receives;
  } local_, remote_;
  std::vector<EventPtr> staged_;
};

}  // namespace lockstep
