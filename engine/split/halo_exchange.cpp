#include "engine/split/halo_exchange.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/trace.hpp"

namespace lockstep {

HaloExchange::HaloExchange(const Scheme& scheme, const Partition& partition, Index halo,
                           std::span<Part> parts, const Machine& machine)
    : scheme_(scheme), parts_(parts), machine_(machine) {
  std::vector<Part*> local(to_size(partition.parts()));
  for (Part& part : parts) local[to_size(part.number)] = &part;

  // Every rank walks the same list, so messages match by their order.
  std::map<Part*, Index> outgoing, incoming;
  for (Index number = 0; number < partition.parts(); ++number) {
    const Range owned = partition.owned(number);
    if (owned.empty()) continue;
    for (const Range side :
         {Range{owned.begin - halo, owned.begin}, Range{owned.end, owned.end + halo}}) {
      for (const OwnedRange& source : partition.owners_of(scheme, side)) {
        Part* from = local[to_size(source.part)];
        Part* to = local[to_size(number)];
        const Range cells = source.cells;
        if (from && to && (from->device == to->device || to->device->has_peers())) {
          transfers_.push_back({from, to, 0, cells, source.shift});
          continue;
        }
        const auto stage = [&](Index& used) {
          return std::exchange(used, used + StateLayout(scheme, cells).bytes());
        };
        if (from)
          transfers_.push_back(
              {from, nullptr, partition.rank_of(number), cells, 0, stage(outgoing[from])});
        if (to) {
          transfers_.push_back({nullptr, to, partition.rank_of(source.part), cells, source.shift,
                                stage(incoming[to])});
        }
      }
    }
  }

  for (const auto& [part, bytes] : outgoing) part->outgoing = part->device->allocate_staging(bytes);
  for (const auto& [part, bytes] : incoming) part->incoming = part->device->allocate_staging(bytes);
  for (const Transfer& t : transfers_) {
    if (t.from && t.to) continue;
    Staging& staging = t.from ? *t.from->outgoing : *t.to->incoming;
    Mail& mail = t.peer == machine.ranks->rank ? local_ : remote_;
    (t.from ? mail.sends : mail.receives)
        .push_back({t.peer, {staging.data() + t.staged_at, to_size(staged(t).bytes())}});
  }
}

void HaloExchange::start(int side) {
  // Until its edges are done, a part's own passes may still be using its halos.
  for (Part& part : parts_) part.transfer->wait(*part.edges_done);
  for (const Transfer& t : transfers_) {
    if (!t.from) continue;
    const Buffer& source = *t.from->state[to_size(side)];
    if (t.to) t.to->transfer->wait(*t.from->edges_done);
    for (int f = 0; f < t.from->layout.fields; ++f) {
      const Index at = t.from->layout.at(f, t.cells.begin);
      const Index bytes = t.from->layout.bytes(f, t.cells);
      if (bytes == 0) continue;
      if (t.to) {
        t.to->transfer->copy(*t.to->state[to_size(side)],
                             t.to->layout.at(f, t.cells.begin + t.shift), source, at, bytes);
      } else {
        t.from->transfer->download(
            source, at, staged(t).span(t.from->outgoing->data() + t.staged_at, f, t.cells));
      }
    }
  }
  // These also cover the last exchange's uploads, whose staging is about to be filled again.
  staged_.clear();
  for (Part& part : parts_) {
    if (part.outgoing || part.incoming) staged_.push_back(part.transfer->record());
  }
}

void HaloExchange::finish(int side) {
  for (const EventPtr& event : staged_) event->wait();
  for (std::size_t i = 0; i < local_.sends.size(); ++i) {
    std::copy(local_.sends[i].data.begin(), local_.sends[i].data.end(),
              local_.receives[i].data.begin());
  }
  if (!remote_.sends.empty()) {
    traced(machine_.trace, "ranks", Activity::exchange,
           [&] { machine_.ranks->exchange(remote_.sends, remote_.receives); });
  }
  for (const Transfer& t : transfers_) {
    for (int f = 0; !t.from && f < t.to->layout.fields; ++f) {
      if (t.to->layout.bytes(f, t.cells) == 0) continue;
      t.to->transfer->upload(*t.to->state[to_size(side)],
                             t.to->layout.at(f, t.cells.begin + t.shift),
                             staged(t).span(t.to->incoming->data() + t.staged_at, f, t.cells));
    }
  }
  for (Part& part : parts_) {
    part.halos_done = part.transfer->record();
    part.compute->wait(*part.halos_done);
  }
  // A part must not overwrite its edges while a neighbour is still copying them.
  for (const Transfer& t : transfers_) {
    if (t.from && t.to && t.from != t.to) t.from->compute->wait(*t.to->halos_done);
  }
}

}  // namespace lockstep
