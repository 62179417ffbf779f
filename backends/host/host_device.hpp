// Memory, events and copies for backends that compute on the calling thread.
#pragma once

#include "backends/backend.hpp"
#include "base/host.hpp"
#include "base/memory.hpp"

namespace lockstep {

class HostBuffer final : public Buffer, public Staging {
 public:
  explicit HostBuffer(Index bytes) : memory_(bytes) {}
  std::byte* data() override { return memory_.data(); }

  static std::byte* address(const Buffer* buffer) {
    return buffer ? static_cast<const HostBuffer*>(buffer)->memory_.data() : nullptr;
  }

 private:
  HostMemory memory_;
};

// An event that has passed as soon as it is made.
EventPtr event_now();

// A program that takes its passes itself, on the calling thread.
class HostProgram : public Program {
 public:
  virtual void advance(const Pass& pass) const = 0;
};

// Each call does its work before it returns. To run any other program than a HostProgram, override
// advance.
class HostQueue : public Queue {
 public:
  void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
    parallel_copy(HostBuffer::address(&to) + at, from.data(), std::ssize(from));
  }
  void download(const Buffer& from, Index at, std::span<std::byte> to) override {
    parallel_copy(to.data(), HostBuffer::address(&from) + at, std::ssize(to));
  }
  void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
    parallel_copy(HostBuffer::address(&to) + to_at, HostBuffer::address(&from) + from_at, bytes);
  }
  void advance(const Pass& pass) override {
    static_cast<const HostProgram*>(pass.program)->advance(pass);
  }
  void add_sample(const FourierPass& pass) override;
  EventPtr record() override { return event_now(); }
  void wait(const Event& /*event*/) override {}
};

class HostDevice : public Device {
 public:
  explicit HostDevice(std::string name) : info_{std::move(name), true} {}
  const DeviceInfo& info() const override { return info_; }
  Index free_memory() const override { return free_host_memory(); }
  std::unique_ptr<Buffer> allocate(Index bytes) override {
    return std::make_unique<HostBuffer>(bytes);
  }
  std::unique_ptr<Staging> allocate_staging(Index bytes) override {
    return std::make_unique<HostBuffer>(bytes);
  }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<HostQueue>(); }

 private:
  DeviceInfo info_;
};

// Makes a backend that has only this device.
std::unique_ptr<Backend> single_device_backend(std::shared_ptr<Device> device,
                                               bool compiles_updates = false);

}  // namespace lockstep
