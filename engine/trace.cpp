#include "engine/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <ostream>
#include <tuple>

#include "base/error.hpp"
#include "base/host.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_spans = 1'000'000;

const char* name_of(Activity activity) {
  return std::array{"kernel", "copy", "exchange", "write"}[static_cast<std::size_t>(activity)];
}

class WatchedQueue final : public Queue {
 public:
  WatchedQueue(std::unique_ptr<Queue> queue, std::string track, Trace& trace)
      : queue_(std::move(queue)), track_(std::move(track)), trace_(trace) {
    queue_->finish();  // the first event of a queue is slow
    origin_ = queue_->record();
    origin_->wait();
    origin_time_ = clock_seconds();
  }
  ~WatchedQueue() override {
    try {
      while (!pending_.empty()) resolve_oldest();
    } catch (const RunError&) {
      // The device has failed, and the run has said so.
    }
  }

  void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
    timed(Activity::copy, "upload", [&] { queue_->upload(to, at, from); });
  }
  void download(const Buffer& from, Index at, std::span<std::byte> to) override {
    timed(Activity::copy, "download", [&] { queue_->download(from, at, to); });
  }
  void download_rows(const Buffer& from, Index at, Index pitch, std::span<std::byte> to,
                     Index width) override {
    timed(Activity::copy, "download", [&] { queue_->download_rows(from, at, pitch, to, width); });
  }
  void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
    timed(Activity::exchange, "exchange", [&] { queue_->copy(to, to_at, from, from_at, bytes); });
  }
  void advance(const Pass& pass) override {
    timed(Activity::kernel, "kernel", [&] { queue_->advance(pass); });
  }
  void add_sample(const FourierPass& pass) override {
    timed(Activity::kernel, "monitor", [&] { queue_->add_sample(pass); });
  }
  EventPtr record() override { return queue_->record(); }
  void wait(const Event& event) override { queue_->wait(event); }

 private:
  struct Pending {
    Activity activity;
    const char* name;
    EventPtr begin, end;
  };

  template <class Work>
  void timed(Activity activity, const char* name, const Work& work) {
    if (trace_.is_full()) return work();
    const EventPtr begin = queue_->record();
    work();
    pending_.push_back({activity, name, begin, queue_->record()});
    if (pending_.size() > 4096) resolve_oldest();
  }

  void resolve_oldest() {
    const Pending& oldest = pending_.front();
    oldest.end->wait();
    const double begin = origin_time_ + oldest.begin->seconds_since(*origin_);
    trace_.add(track_, oldest.activity, oldest.name, begin,
               begin + oldest.end->seconds_since(*oldest.begin));
    pending_.pop_front();
  }

  std::unique_ptr<Queue> queue_;
  std::string track_;
  Trace& trace_;
  EventPtr origin_;
  double origin_time_ = 0;
  std::deque<Pending> pending_;
};

}  // namespace

std::unique_ptr<Queue> Trace::watch(std::unique_ptr<Queue> queue, const std::string& name) {
  return std::make_unique<WatchedQueue>(std::move(queue), name, *this);
}

void Trace::add(const std::string& track, Activity activity, const char* name, double begin,
                double end) {
  const std::lock_guard lock(mutex_);
  if (spans_.size() == most_spans) return;
  const auto number = to_size(std::find(tracks_.begin(), tracks_.end(), track) - tracks_.begin());
  if (number == tracks_.size()) tracks_.push_back(track);
  spans_.push_back({number, activity, name, begin, end});
}

bool Trace::is_full() const {
  const std::lock_guard lock(mutex_);
  return spans_.size() == most_spans;
}

Overlap Trace::overlap() const {
  std::vector<std::tuple<double, Activity, int>> changes;
  for (const Span& span : spans_) {
    changes.insert(changes.end(), {{span.begin, span.activity, 1}, {span.end, span.activity, -1}});
  }
  std::sort(changes.begin(), changes.end());

  Overlap total;
  std::map<Activity, int> running;
  for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
    const auto [time, activity, change] = changes[i];
    running[activity] += change;
    const double length = std::get<double>(changes[i + 1]) - time;
    const double computing = running[Activity::kernel] > 0 ? length : 0;
    total.kernels += computing;
    if (running[Activity::kernel] > 1) total.side_by_side += length;
    if (running[Activity::copy] + running[Activity::exchange] > 0) {
      total.copies += length;
      total.copies_hidden += computing;
    }
    if (running[Activity::write] > 0) {
      total.writes += length;
      total.writes_hidden += computing;
    }
  }
  return total;
}

void Trace::write_chrome_json(std::ostream& out) const {
  double origin = spans_.empty() ? 0 : spans_.front().begin;
  for (const Span& span : spans_) origin = std::min(origin, span.begin);
  out << R"({"displayTimeUnit":"ms","traceEvents":[)" << '\n'
      << R"({"ph":"M","name":"process_name","pid":0,"tid":0,"args":{"name":"lockstep"}})";
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    out << fmt::format(
        ",\n"
        R"({{"ph":"M","name":"thread_name","pid":0,"tid":{},"args":{{"name":"{}"}}}})",
        track + 1, tracks_[track]);
  }
  for (const Span& span : spans_) {
    out << fmt::format(
        ",\n"
        R"({{"ph":"X","name":"{}","cat":"{}","pid":0,"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
        span.name, name_of(span.activity), span.track + 1, (span.begin - origin) * 1e6,
        (span.end - span.begin) * 1e6);
  }
  out << "\n]}\n";
}

void traced(Trace* trace, const char* track, Activity activity, const std::function<void()>& work) {
  const double begin = clock_seconds();
  work();
  if (trace) trace->add(track, activity, name_of(activity), begin, clock_seconds());
}

}  // namespace lockstep
