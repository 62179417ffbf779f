#include "backends/host/host_device.hpp"

#include "base/host.hpp"

namespace lockstep {
namespace {

class HostEvent final : public Event {
 public:
  void wait() const override {}
  double seconds_since(const Event& earlier) const override {
    return time_ - static_cast<const HostEvent&>(earlier).time_;
  }

 private:
  double time_ = clock_seconds();
};

class SingleDeviceBackend final : public Backend {
 public:
  explicit SingleDeviceBackend(std::shared_ptr<Device> device) : device_(std::move(device)) {}
  std::vector<DeviceInfo> devices() const override { return {device_->info()}; }
  Devices open(std::span<const int> indices) override {
    Devices devices(indices.size(), device_);
    return devices;
  }

 private:
  std::shared_ptr<Device> device_;
};

}  // namespace

EventPtr event_now() { return std::make_shared<HostEvent>(); }

void HostQueue::upload(Buffer& to, Index at, std::span<const std::byte> from) {
  parallel_copy(HostBuffer::address(&to) + at, from.data(), std::ssize(from));
}

void HostQueue::download(const Buffer& from, Index at, std::span<std::byte> to) {
  parallel_copy(to.data(), HostBuffer::address(&from) + at, std::ssize(to));
}

void HostQueue::copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) {
  parallel_copy(HostBuffer::address(&to) + to_at, HostBuffer::address(&from) + from_at, bytes);
}

Index HostDevice::free_memory() const { return free_host_memory(); }

std::unique_ptr<Buffer> HostDevice::allocate(Index bytes) {
  return std::make_unique<HostBuffer>(bytes);
}

std::unique_ptr<Staging> HostDevice::allocate_staging(Index bytes) {
  return std::make_unique<HostBuffer>(bytes);
}

std::unique_ptr<Backend> single_device_backend(std::shared_ptr<Device> device) {
  return std::make_unique<SingleDeviceBackend>(std::move(device));
}

}  // namespace lockstep
