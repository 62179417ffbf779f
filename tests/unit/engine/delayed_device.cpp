#include "delayed_device.hpp"

#include <deque>
#include <functional>
#include <mutex>
#include <random>

namespace lockstep {
namespace {

struct Shared {
  Delays delays;
  std::recursive_mutex mutex;
  std::mt19937_64 random;
};

struct Backlog {
  std::shared_ptr<Shared> shared;
  std::deque<std::function<void()>> work = {};
  Index done = 0;

  Index end() const { return done + std::ssize(work); }
  void run_to(Index ticket) {
    const std::lock_guard lock(shared->mutex);
    for (; done < ticket; ++done) {
      work.front()();
      work.pop_front();
    }
  }
};

struct DelayedEvent final : Event {
  DelayedEvent(std::shared_ptr<Backlog> of, Index at) : backlog(std::move(of)), ticket(at) {}
  void wait() const override { backlog->run_to(ticket); }
  double seconds_since(const Event& /*earlier*/) const override { return 0; }
  std::shared_ptr<Backlog> backlog;
  Index ticket;
};

class DelayedQueue final : public Queue {
 public:
  DelayedQueue(std::unique_ptr<Queue> inner, const std::shared_ptr<Shared>& shared)
      : inner_(std::move(inner)),
        shared_(*shared),
        backlog_(std::make_shared<Backlog>(Backlog{shared})),
        eager_(shared->delays.seed != 0 && shared->random() % 2 == 0) {}
  ~DelayedQueue() override { finish(); }
  DelayedQueue(const DelayedQueue&) = delete;
  DelayedQueue& operator=(const DelayedQueue&) = delete;

  void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
    defer([this, &to, at, from] { inner_->upload(to, at, from); });
  }
  void download(const Buffer& from, Index at, std::span<std::byte> to) override {
    defer([this, &from, at, to] { inner_->download(from, at, to); });
  }
  void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
    defer([=, this, &to, &from] { inner_->copy(to, to_at, from, from_at, bytes); });
  }
  void advance(const Pass& pass) override {
    defer([this, kept = pass,
           advances = std::vector(pass.advances.begin(), pass.advances.end())]() mutable {
      kept.advances = advances;
      inner_->advance(kept);
    });
  }
  void add_sample(const FourierPass& pass) override {
    defer([this, pass] { inner_->add_sample(pass); });
  }
  EventPtr record() override {
    const std::lock_guard lock(shared_.mutex);
    return std::make_shared<DelayedEvent>(backlog_, backlog_->end());
  }
  void wait(const Event& event) override {
    if (shared_.delays.ignore_waits) return;
    defer([kept = static_cast<const DelayedEvent&>(event)] { kept.wait(); });
  }

 private:
  void defer(std::function<void()> work) {
    const std::lock_guard lock(shared_.mutex);
    backlog_->work.push_back(std::move(work));
    if (eager_ && shared_.random() % 4 != 0) backlog_->run_to(backlog_->end());
  }

  std::unique_ptr<Queue> inner_;
  Shared& shared_;
  std::shared_ptr<Backlog> backlog_;
  bool eager_;
};

class DelayedDevice final : public Device {
 public:
  DelayedDevice(std::shared_ptr<Device> inner, std::shared_ptr<Shared> shared)
      : inner_(std::move(inner)), shared_(std::move(shared)) {}
  const DeviceInfo& info() const override { return inner_->info(); }
  bool has_peers() const override { return shared_->delays.peers; }
  Index free_memory() const override { return inner_->free_memory(); }
  std::unique_ptr<Buffer> allocate(Index bytes) override { return inner_->allocate(bytes); }
  std::unique_ptr<Staging> allocate_staging(Index bytes) override {
    return inner_->allocate_staging(bytes);
  }
  std::unique_ptr<Queue> make_queue() override {
    const std::lock_guard lock(shared_->mutex);
    return std::make_unique<DelayedQueue>(inner_->make_queue(), shared_);
  }
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    return inner_->load(subdomains, fuse);
  }

 private:
  std::shared_ptr<Device> inner_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace

Devices delayed_devices(const std::shared_ptr<Device>& inner, int count, const Delays& delays) {
  const auto shared = std::make_shared<Shared>();
  shared->delays = delays;
  shared->random.seed(delays.seed);
  Devices devices(to_size(count));
  for (auto& device : devices) device = std::make_shared<DelayedDevice>(inner, shared);
  return devices;
}

}  // namespace lockstep
