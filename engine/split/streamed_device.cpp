// Steps a grid that does not fit the devices, by sending one slab after another through them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backends/host/host_device.hpp"
#include "engine/split/cone.hpp"
#include "engine/split/placement.hpp"

namespace lockstep {
namespace {

// One queue of a real device, with the memory for a slab's visit. Lanes take the devices in turn.
struct Lane {
  std::array<std::unique_ptr<Buffer>, 2> state;
  std::unique_ptr<Staging> staging;  // a slab going up, and then its result coming down
  MirroredBuffer signals, samples;
  std::shared_ptr<Program> program;
  std::unique_ptr<Queue> queue;

  // The visit in flight.
  Range region;
  StateLayout layout;
  EventPtr done;
};

class StreamedProgram final : public HostProgram {
 public:
  StreamedProgram(const Subdomain& subdomain, const Machine& machine, const Placement& placement)
      : scheme_(*subdomain.scheme),
        cells_(subdomain.cells),
        machine_(machine),
        plan_(*placement.streaming),
        halo_(plan_.depth * shape_of(scheme_.update).reach),
        kept_(to_size(ceil_div(cells_.size(), plan_.slab_cells))),
        kept_bytes_(machine_.devices.size()),
        lanes_(machine_.devices.size() * to_size(plan_.lanes)) {
    const auto bytes = static_cast<Index>(most_state_bytes(scheme_, slab(0).size() + 2 * halo_));
    for (std::size_t k = 0; k < lanes_.size(); ++k) {
      Lane& lane = lanes_[k];
      Device& device = *machine_.devices[k % machine_.devices.size()];
      lane.state = {device.allocate(bytes), device.allocate(bytes)};
      lane.staging = device.allocate_staging(bytes);
      const Index steps = std::min(placement.window, plan_.depth);
      lane.signals = MirroredBuffer(device, signal_bytes(scheme_, steps));
      lane.samples = MirroredBuffer(device, sample_bytes(scheme_, steps));
      lane.queue = machine.make_queue(device, fmt::format("stream {}", k));
    }
    // Load the slabs' programs now, for as long as the devices have room to keep them.
    for (Index k = 0; k < std::ssize(kept_) && program_of(k).use_count() > 1;) ++k;
  }

  Index depth() const override { return plan_.depth; }
  Index bytes() const override { return 0; }

  // A slab's result is written back only when its lane is next needed. By then the following slab,
  // the last to read those cells, has been fetched; that is why one copy of the state is enough.
  void advance(const Pass& pass) const override {
    const Advance& advance = pass.advances.front();
    if (advance.steps.empty() && pass.in == pass.out) return;
    for (Index k = 0; k < std::ssize(kept_); ++k) {
      Lane& lane = lane_of(k);
      retire(lane, pass);
      lane.region = slab(k).within(advance.region);
      if (lane.region.empty()) continue;
      lane.program = program_of(k);
      dispatch(lane, pass);
    }
    for (Index k = 0; k < std::ssize(lanes_); ++k) retire(lane_of(std::ssize(kept_) + k), pass);
  }

 private:
  Range slab(Index k) const {
    return Range{0, plan_.slab_cells}.shifted(cells_.begin + k * plan_.slab_cells).within(cells_);
  }
  Lane& lane_of(Index k) const { return lanes_[to_size(k) % lanes_.size()]; }

  std::shared_ptr<Program> program_of(Index k) const {
    if (kept_[to_size(k)]) return kept_[to_size(k)];
    const std::size_t device = to_size(k) % machine_.devices.size();
    const Subdomain subdomain{&scheme_, reach_out(scheme_, slab(k), halo_)};
    std::shared_ptr<Program> program =
        machine_.devices[device]->load({&subdomain, 1}, machine_.fuse);
    if (kept_bytes_[device] + program->bytes() <= plan_.kept_bytes) {
      kept_bytes_[device] += program->bytes();
      kept_[to_size(k)] = program;
    }
    return program;
  }

  std::byte* on_host(const Buffer* buffer, Index value) const {
    return HostBuffer::address(buffer) + value * value_bytes(scheme_.precision);
  }

  // Where a field of some cells starts in one of the pass's buffers.
  std::byte* on_host(const Pass& pass, const Buffer* buffer, int field, Range cells) const {
    const Range held = Range{0, pass.field_stride}.shifted(-pass.advances.front().origin);
    return on_host(buffer, StateLayout(scheme_, held).position(field, cells.begin));
  }

  void dispatch(Lane& lane, const Pass& pass) const {
    const Advance& advance = pass.advances.front();
    const Index steps = advance.steps.size();
    const StateLayout& layout = lane.layout = StateLayout(
        scheme_, reach_out(scheme_, lane.region, steps * shape_of(scheme_.update).reach));
    for (int f = 0; f < layout.fields; ++f) {
      const std::span<std::byte> field = layout.span(lane.staging->data(), f, layout.cells);
      parallel_copy(field.data(), on_host(pass, pass.in, f, layout.cells), std::ssize(field));
    }
    lane.queue->upload(*lane.state[0], 0, {lane.staging->data(), to_size(layout.bytes())});
    if (const Index bytes = signal_bytes(scheme_, steps); bytes > 0) {
      std::memcpy(lane.signals.host->data(), on_host(pass.signals, advance.signals_at),
                  to_size(bytes));
      lane.signals.upload(*lane.queue, bytes);
    }

    Pass visit{.program = lane.program.get(),
               .in = lane.state[0].get(),
               .out = lane.state[1].get(),
               .field_stride = layout.cells.size(),
               .signals = lane.signals.device.get(),
               .samples = lane.samples.device.get(),
               .advances = {}};
    advance_cone(*lane.queue, scheme_, visit,
                 {.region = lane.region, .origin = -layout.cells.begin, .steps = advance.steps});

    for (int f = 0; f < layout.fields; ++f) {
      if (layout.count(f, lane.region) == 0) continue;
      lane.queue->download(*visit.in, layout.at(f, lane.region.begin),
                           layout.span(lane.staging->data(), f, lane.region));
    }
    lane.samples.download(*lane.queue, sample_bytes(scheme_, steps));
    lane.done = lane.queue->record();
  }

  void retire(Lane& lane, const Pass& pass) const {
    if (!lane.done) return;
    std::exchange(lane.done, nullptr)->wait();
    lane.program = nullptr;
    const Advance& advance = pass.advances.front();
    for (int f = 0; f < lane.layout.fields; ++f) {
      const std::span<std::byte> field = lane.layout.span(lane.staging->data(), f, lane.region);
      parallel_copy(on_host(pass, pass.out, f, lane.region), field.data(), std::ssize(field));
    }
    const Index taps = std::ssize(scheme_.taps);
    const Index size = value_bytes(scheme_.precision);
    for (Index tap = 0; tap < taps; ++tap) {
      if (!lane.region.contains(scheme_.place_of(scheme_.taps[to_size(tap)]))) continue;
      for (Index at = tap; at < scheme_.samples_in(advance.steps) * taps; at += taps) {
        std::memcpy(on_host(pass.samples, advance.samples_at + at),
                    lane.samples.host->data() + at * size, to_size(size));
      }
    }
  }

  const Scheme& scheme_;
  Range cells_;
  Machine machine_;
  Streaming plan_;
  Index halo_;
  mutable std::vector<std::shared_ptr<Program>> kept_;  // for each slab
  mutable std::vector<Index> kept_bytes_;               // for each device
  mutable std::vector<Lane> lanes_;
};

class StreamedDevice final : public HostDevice {
 public:
  StreamedDevice(const Machine& machine, Placement placement)
      : HostDevice(machine.description()), machine_(machine), placement_(std::move(placement)) {}
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index /*fuse*/) override {
    return std::make_unique<StreamedProgram>(subdomains.front(), machine_, placement_);
  }

 private:
  Machine machine_;
  Placement placement_;
};

}  // namespace

std::shared_ptr<Device> make_streamed_device(const Machine& machine, const Placement& placement) {
  return std::make_shared<StreamedDevice>(machine, placement);
}

}  // namespace lockstep
