#include "engine/run/state_transfer.hpp"

#include <algorithm>
#include <cstring>

#include "base/host.hpp"
#include "base/parallel.hpp"
#include "engine/trace.hpp"

namespace lockstep {
namespace {

// The values that one thread converts at a time.
constexpr Index converted_together = Index{1} << 18;

// If the run stores frames on its way, room for two lets stepping go on while one is written.
Index slot_count(const Model& model, const Machine& machine, Index slot_bytes) {
  if (!machine.ranks->is_root() || !model.timeline.stops_on_the_way()) return 4;
  const Index room = std::min(Index{machine.is_host() ? 128 : 1024} << 20, machine.host_memory / 8);
  const Index two_frames = 2 * ceil_div(model.scheme.cells, chunk_size(model.scheme.plane()));
  return std::max<Index>(std::min(room / slot_bytes, two_frames), 4);
}

StateLayout layout_of(const Scheme& scheme, const StatePart& part, Range cells) {
  return {scheme, cells, part.cells[1].size() * part.cells[2].size()};
}

// One field of memory that holds `part` in this layout, with its cells numbered `shift` lower.
FieldArray array_of(const StatePart& part, const StateLayout& layout, std::byte* memory, int field,
                    Index shift = 0) {
  return {field,
          {layout.cells.shifted(-shift), part.cells[1], part.cells[2]},
          memory + layout.at(field, layout.cells.begin)};
}

}  // namespace

StateTransfer::StateTransfer(const Model& model, const Machine& machine, SplitStepper& stepper)
    : scheme_(model.scheme), whole_(whole_state(scheme_)), machine_(machine), stepper_(stepper) {
  const auto bytes =
      static_cast<Index>(most_state_bytes(scheme_, std::min(chunk_, scheme_.cells) + 2 * margin_));
  slots_.resize(to_size(slot_count(model, machine, bytes)));
  staging_ = machine.devices.front()->allocate_staging(bytes * std::ssize(slots_));
  for (std::size_t k = 0; k < slots_.size(); ++k)
    slots_[k].memory = staging_->data() + k * to_size(bytes);
}

// After an error, a device may still be copying into the slots.
StateTransfer::~StateTransfer() {
  try {
    for (const Slot& slot : slots_) {
      for (const EventPtr& copy : slot.copies) copy->wait();
    }
  } catch (const RunError&) {
    // The device has failed, and the run has said so.
  }
}

StateTransfer::Slot& StateTransfer::next_slot() {
  Slot& slot = slots_[slots_used_++ % slots_.size()];
  writer_.wait(slot.ticket);
  for (const EventPtr& copy : slot.copies) copy->wait();
  slot.copies.clear();
  return slot;
}

double StateTransfer::upload(const StateSource& source) {
  double seconds = -clock_seconds();
  const Range mine = partition_.cells_of(ranks_.rank);
  std::vector<double> values;
  for (Index first = mine.begin; first < mine.end; first += chunk_) {
    const StateLayout layout(scheme_, mine.within({first, first + chunk_}));
    values.resize(to_size(layout.values()));
    seconds += clock_seconds();
    source(layout.cells, values);
    seconds -= clock_seconds();
    Slot& slot = next_slot();
    parallel_blocks(std::ssize(values), converted_together, [&](Range some) {
      encode(scheme_.precision,
             std::span(values).subspan(to_size(some.begin), to_size(some.size())),
             slot.memory + some.begin * value_bytes(scheme_.precision));
    });
    for (const OwnedRange& owned : partition_.owners_of(scheme_, layout.cells)) {
      slot.copies.push_back(stepper_.write(owned, layout, slot.memory));
    }
  }
  stepper_.begin();
  return seconds + clock_seconds();
}

void StateTransfer::download(const StatePart& part, const Reader& read) {
  for (Index first = 0; first < scheme_.cells; first += chunk_) {
    const Range cells = scheme_.all().within({first, first + chunk_});
    if (part.fields.empty() || cells.within(part.cells[0]).empty()) continue;
    const StateLayout layout = layout_of(scheme_, part, cells.widened(margin_));
    const std::vector<OwnedRange> owners = partition_.owners_of(scheme_, layout.cells);
    if (!ranks_.is_root()) {
      for (const OwnedRange& owned : owners) {
        if (partition_.rank_of(owned.part) == ranks_.rank) send(owned, part);
      }
      continue;
    }
    Slot& slot = next_slot();
    for (const int f : part.fields) {
      for (const Index margin : {layout.cells.begin, cells.end}) {
        std::memset(slot.memory + layout.at(f, margin), 0,
                    to_size(layout.bytes(f, {margin, margin + margin_})));
      }
    }
    for (const OwnedRange& owned : owners) receive(owned, part, layout, slot);
    slot.ticket = writer_.post([this, &slot, &part, cells, layout, read] {
      for (const EventPtr& copy : slot.copies) copy->wait();
      traced(machine_.trace, "writer", Activity::write, [&] {
        read({cells, doubles_in(slot, part, layout), scheme_.plane(), &scheme_});
      });
    });
  }
}

// Puts each value where it would lie in whole planes.
std::span<const double> StateTransfer::doubles_in(const Slot& slot, const StatePart& part,
                                                  const StateLayout& layout) {
  const StateLayout full(scheme_, layout.cells);
  if (scheme_.precision == Precision::f64 && layout.plane == full.plane)
    return {reinterpret_cast<double*>(slot.memory), to_size(full.values())};
  decoded_.resize(to_size(full.values()));
  const Index value = value_bytes(scheme_.precision);
  const auto decode_rows = [&](Index at, Index pitch, std::span<std::byte> rows, Index width) {
    if (pitch == width) width = std::ssize(rows);
    for (; !rows.empty(); at += pitch, rows = rows.subspan(to_size(width))) {
      decode(scheme_.precision, rows.data(),
             std::span(decoded_).subspan(to_size(at / value), to_size(width / value)));
    }
  };
  parallel_blocks(std::ssize(part.fields),
                  ceil_div(converted_together, layout.count(0, layout.cells)), [&](Range some) {
                    for (Index k = some.begin; k < some.end; ++k) {
                      array_of(part, layout, slot.memory, part.fields[to_size(k)])
                          .for_rows(scheme_, full, layout.cells, decode_rows);
                    }
                  });
  return decoded_;
}

void StateTransfer::receive(const OwnedRange& owned, const StatePart& part,
                            const StateLayout& layout, Slot& slot) {
  const int rank = partition_.rank_of(owned.part);
  for (const int f : part.fields) {
    if (rank == 0) {
      slot.copies.push_back(
          stepper_.read(owned, array_of(part, layout, slot.memory, f, owned.shift)));
    } else if (layout.count(f, owned.cells) > 0) {
      ranks_.receive(rank, layout.span(slot.memory, f, owned.cells.shifted(owned.shift)));
    }
  }
}

void StateTransfer::send(const OwnedRange& owned, const StatePart& part) {
  const StateLayout layout = layout_of(scheme_, part, owned.cells);
  const Slot& slot = next_slot();
  for (const int f : part.fields) {
    if (layout.count(f, owned.cells) == 0) continue;
    stepper_.read(owned, array_of(part, layout, slot.memory, f))->wait();
    ranks_.send(0, layout.span(slot.memory, f, layout.cells));
  }
}

}  // namespace lockstep
