// The interface between the engine and the backends.
//
// A backend knows memory, queues and how to advance a region of cells. It knows nothing of
// neighbours, of ranks, or of which buffer holds the current state. Every failure is a RunError.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "equations/state_layout.hpp"

namespace lockstep {

// Memory on a device. It must outlive the queued work that uses it.
class Buffer {
 public:
  virtual ~Buffer() = default;
};

// Host memory that a device copies to and from without blocking the caller.
class Staging {
 public:
  virtual ~Staging() = default;
  virtual std::byte* data() = 0;
};

// A point in a queue. Any thread may use it.
class Event {
 public:
  virtual ~Event() = default;
  virtual void wait() const = 0;
  // Uses the device's clock. Both events must have passed, on the same device.
  virtual double seconds_since(const Event& earlier) const = 0;
};
using EventPtr = std::shared_ptr<const Event>;

// The cells of a scheme that a Program may write. If it is periodic, they may lie outside it,
// and are then images of its own cells.
struct Subdomain {
  const Scheme* scheme = nullptr;  // outlives the Program
  Range cells;
  // If true, `cells` and the region of every Advance are the whole scheme, and the buffers hold no
  // periodic images. Otherwise the buffers hold every image that is read.
  bool whole = false;
  int streams = 1;  // how many such parts the device advances side by side
};

// Subdomains of one update and precision, made ready on a device.
class Program {
 public:
  virtual ~Program() = default;
  // The most steps that one pass may take.
  virtual Index depth() const = 0;
  // The device memory that it holds.
  virtual Index bytes() const = 0;
  // The widths, in cells with halos, of the tiles and of the parts of tiles into which the device
  // cuts a grid. Tests try grids of sizes round each of them.
  virtual std::vector<Index> tile_widths() const { return {}; }
};

// What one pass does with one subdomain. Positions count values, not bytes; but in the state of
// a scheme with planes, they count planes.
struct Advance {
  Range region;          // the cells to write
  Index origin = 0;      // where cell 0 would lie in the first field
  Range steps;           // if empty, the region is copied
  Index signals_at = 0;  // the first step's row of [step][signal]
  Index samples_at = 0;  // the row of [sample][tap] for the first sample taken
};

// One pass through memory. A state buffer has the StateLayout of `field_stride` cells. A pass
// writes exactly its regions of `out` and the samples of the taps within them. Of `in`, it reads
// only the cells that those regions depend on.
struct Pass {
  const Program* program = nullptr;
  const Buffer* in = nullptr;
  Buffer* out = nullptr;
  Index field_stride = 0;
  const Buffer* signals = nullptr;
  Buffer* samples = nullptr;
  std::span<const Advance> advances;  // one for each subdomain
};

#include "backends/fourier/launch.hpp"

// Adds one sample to the Fourier sums of some cells of one field.
struct FourierPass {
  FourierLaunch launch;
  Precision precision;
  const Buffer *state, *phases;
  Buffer* sums;
};

// Commands run in order, and perhaps after the call returns. Positions here count bytes.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void upload(Buffer& to, Index at, std::span<const std::byte> from) = 0;
  virtual void download(const Buffer& from, Index at, std::span<std::byte> to) = 0;
  // `from`, like an event to wait for, may be on another Device only if has_peers() is true.
  virtual void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) = 0;
  // These take rows of `width` bytes, which start `pitch` apart in the buffer and follow each other
  // in the other memory.
  virtual void upload_rows(Buffer& to, Index at, Index pitch, std::span<const std::byte> from,
                           Index width) {
    for (; !from.empty(); at += pitch, from = from.subspan(to_size(width)))
      upload(to, at, from.first(to_size(width)));
  }
  virtual void download_rows(const Buffer& from, Index at, Index pitch, std::span<std::byte> to,
                             Index width) {
    for (; !to.empty(); at += pitch, to = to.subspan(to_size(width)))
      download(from, at, to.first(to_size(width)));
  }
  virtual void advance(const Pass& pass) = 0;
  virtual void add_sample(const FourierPass& pass) = 0;
  virtual EventPtr record() = 0;
  // Later work waits for the event; the caller does not.
  virtual void wait(const Event& event) = 0;
  // Queues arithmetic that touches no memory but one value of `sink`, to measure the device's
  // ceiling. Returns the number of operations, or 0 if the backend has no such kernel.
  virtual double peak_flops(Precision /*precision*/, Buffer& /*sink*/) { return 0; }

  void finish() { record()->wait(); }
};

struct DeviceInfo {
  std::string name;
  bool is_host = false;  // it computes on the host's cores, in the host's memory
  // Bytes that are equal in two processes only if both see the same device. Empty if unknown.
  std::string uuid = {};
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  // Whether its queues can use the buffers and events of the devices opened with it.
  virtual bool has_peers() const { return true; }
  virtual Index free_memory() const = 0;
  virtual Index largest_buffer() const { return free_memory(); }
  virtual std::unique_ptr<Buffer> allocate(Index bytes) = 0;
  virtual std::unique_ptr<Staging> allocate_staging(Index bytes) = 0;
  virtual std::unique_ptr<Queue> make_queue() = 0;
  // Waits for all the work that this process has queued on the device, another library's included.
  // Only a device whose queues can upload from such a library's device memory needs it.
  virtual void wait_for_other_libraries() {}
  // `fuse` caps the depth: 1 selects the plain kernel, and 0 leaves the choice to the device.
  virtual std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) = 0;
};
using Devices = std::vector<std::shared_ptr<Device>>;

// A backend's constructor throws, with the reason, if there is no device.
class Backend {
 public:
  virtual ~Backend() = default;
  // The fastest kind of device comes first.
  virtual std::vector<DeviceInfo> devices() const = 0;
  // The indices must be valid for devices(). An index may repeat.
  virtual Devices open(std::span<const int> indices) = 0;
  // Why a device of devices() cannot step this update with the right bits, or an empty string if
  // it can. The reason names the device, and the fix if there is one.
  virtual std::string why_unsupported(int /*device*/, const Update& /*update*/,
                                      Precision /*precision*/) const {
    return "";
  }
  // Whether it compiles a user's update while the program runs, and does not interpret it.
  virtual bool compiles_updates() const { return false; }
  // A module has its own copy of base/parallel.cpp, which only a virtual call can reach.
  virtual void use_threads(int threads) { set_thread_count(threads); }
};

// A backend that is a module exports a BackendEntry under this name, which carries the version.
constexpr const char* backend_entry_name = "lockstep_backend_2";
using BackendEntry = void(std::unique_ptr<Backend>& backend);

}  // namespace lockstep
