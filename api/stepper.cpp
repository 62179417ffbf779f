// The caller's arrays are copied to the engine's buffers and back, within their device. That costs
// about two steps of the plain kernel, and lets the engine split and ping-pong as in any run.
#include "api/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/backends.hpp"
#include "engine/run/state_transfer.hpp"
#include "model/limits.hpp"

namespace lockstep::api {
namespace {

// The diagnostics list the state's own fields first. The list stops at their number, which leaves
// out a field that frames store but that is derived, such as Schrödinger's density.
std::vector<StateField> state_fields(const Model& model) {
  const Scheme& scheme = model.scheme;
  const std::array periodic{scheme.periodic, scheme.periodic_across[0], scheme.periodic_across[1]};
  std::vector<StateField> fields;
  for (const FieldInfo& info : model.diagnostics->fields) {
    if (!info.stored || std::ssize(fields) == shape_of(scheme.update).dense()) break;
    std::vector<Index> shape = shape_of(model.axes());
    for (std::size_t a = 0; a < shape.size(); ++a)
      shape[a] += Index{(info.faces >> a & 1) && !periodic[a]};
    fields.push_back({info.state_name.empty() ? info.name : info.state_name, shape, info.faces,
                      info.time_level});
  }
  return fields;
}

Scheme recording_nothing(Scheme scheme) {
  scheme.taps.clear();
  scheme.fourier.clear();
  return scheme;
}

FieldArray array_of(const Model& model, const StateField& field, std::size_t number,
                    std::byte* memory) {
  FieldArray array{static_cast<int>(number), {{{0, 1}, {0, 1}, {0, 1}}}, memory};
  for (std::size_t a = 0; a < field.shape.size(); ++a)
    array.cells[a] = Range{0, field.shape[a]}.shifted(model.axes()[a].offset);
  return array;
}

std::string in_words(ArrayPlace place) {
  return place ? fmt::format("on CUDA device {}", *place) : "in the host's memory";
}

}  // namespace

struct Stepper::Engine {
  // A window's signals are held at once, so this bounds their memory.
  static constexpr Index longest_window = 1 << 16;

  Engine(const RunPlan& plan, std::string name, const RunOptions& options)
      : backend(std::move(name)),
        machine(open_checked_machine(backend, options, solo(), plan)),
        scheme(recording_nothing(plan.first().scheme)),
        stepper(scheme, machine, place(scheme, longest_window, machine)) {
    StateTransfer(plan.first(), machine, stepper).upload(plan.first().initial);
  }

  std::string backend;
  Machine machine;
  int threads = thread_count();
  Scheme scheme;
  SplitStepper stepper;
  Pacer pacer = stepper.make_pacer(0, true);
};

Stepper::Stepper(const Config& config, const Callbacks& callbacks) : options_(config.run) {
  if (!config.study.sweep.empty()) {
    throw config.study.problem(0).error(
        "sweep", "a Stepper steps one problem; remove the sweep, or set each of its parameters");
  }
  require_room(config.study, config.run, solo());
  plan_ = std::make_unique<RunPlan>(config.study);
  fields_ = state_fields(plan_->first());
  callbacks.warn(plan_->warnings().lines());
  if (options_.backend != "auto") open(options_.backend, options_);
}

Stepper::~Stepper() = default;

std::vector<Grid> Stepper::axes() const { return plan_->first().axes(); }
Precision Stepper::precision() const { return plan_->first().scheme.precision; }
double Stepper::dt() const { return plan_->first().timeline.cadence.dt; }

std::string Stepper::backend() const { return is_open_ ? engine_->backend : options_.backend; }

void Stepper::open(const std::string& backend, const RunOptions& options) {
  engine_ = std::make_unique<Engine>(*plan_, backend, options);
  is_open_ = true;
}

void Stepper::write_start(std::span<std::byte* const> arrays) const {
  const Model& model = plan_->first();
  const Scheme& scheme = model.scheme;
  const Index size = chunk_size(scheme.plane());
  const Index value = value_bytes(precision());
  std::vector<double> values;
  for (Index first = 0; first < scheme.cells; first += size) {
    const StateLayout chunk(scheme, scheme.all().within({first, first + size}));
    values.resize(to_size(chunk.values()));
    model.initial(chunk.cells, values);
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      const FieldArray array = array_of(model, fields_[f], f, arrays[f]);
      const Range held = array.cells[0].within(chunk.cells);
      if (held.empty()) continue;
      array.for_rows(scheme, chunk, held,
                     [&](Index at, Index pitch, std::span<std::byte> rows, Index width) {
                       if (pitch == width) width = std::ssize(rows);
                       for (Index done = 0; done < std::ssize(rows); done += width, at += pitch)
                         encode(precision(), {&values[to_size(at / value)], to_size(width / value)},
                                rows.data() + done);
                     });
    }
  }
}

// Only `cuda` can reach another library's device memory. The other backends on a GPU have no arrays
// of their own in Python, so they take the host's.
void Stepper::check_place(ArrayPlace place) const {
  const Machine& machine = engine_->machine;
  const bool is_cuda = engine_->backend == "cuda";
  const bool out_of_core = engine_->stepper.placement().streaming.has_value();
  const ArrayPlace wanted = is_cuda && !out_of_core ? ArrayPlace(machine.indices[0]) : std::nullopt;
  if (place == wanted) return;
  throw InputError(fmt::format(
      "the arrays are {}, and this Stepper, on {}{}, takes them {}; move them there{}",
      in_words(place), engine_->backend, out_of_core ? " and out of core" : "", in_words(wanted),
      out_of_core ? ""
      : place     ? fmt::format(", or make one with backend=\"cuda\" and devices=[{}]", *place)
                  : ", or make one with backend=\"cpu\""));
}

void Stepper::advance(Index steps, std::span<std::byte* const> arrays, ArrayPlace place,
                      const Callbacks& callbacks) {
  const std::lock_guard lock(mutex_);
  if (failed_) throw RunError("this Stepper lost its state when a call failed; make another");
  if (steps < 0 || steps > limits::steps - step_) {
    throw InputError(
        fmt::format("cannot take {} steps; give from 0 to {}", steps, limits::steps - step_));
  }
  if (!engine_) {
    RunOptions options = options_;
    if (place && options.devices.empty()) options.devices = {*place};
    open(place ? "cuda" : host_backend(), options);
  }
  check_place(place);
  if (steps == 0) return;
  set_thread_count(engine_->threads);
  require_backend(engine_->backend).use_threads(engine_->threads);

  const Model& model = plan_->first();
  SplitStepper& stepper = engine_->stepper;
  const auto copy_fields =
      [&](EventPtr (SplitStepper::*copy)(const OwnedRange&, const FieldArray&)) {
        std::vector<EventPtr> copies;
        for (std::size_t f = 0; f < fields_.size(); ++f) {
          const FieldArray array = array_of(model, fields_[f], f, arrays[f]);
          for (const OwnedRange& owned :
               stepper.placement().partition.owners_of(model.scheme, array.cells[0]))
            copies.push_back((stepper.*copy)(owned, array));
        }
        return copies;
      };

  failed_ = true;
  if (place) engine_->machine.devices.front()->wait_for_other_libraries();
  copy_fields(&SplitStepper::write);
  stepper.fill_halos();
  const Range all{step_, step_ + steps};
  RunProgress progress{.updates_total = real(steps) * real(model.cells())};
  Index reached = all.begin;
  while (reached < all.end && (reached == all.begin || !callbacks.should_stop())) {
    progress.updates_done = real(reached - all.begin) * real(model.cells());
    callbacks.on_progress(progress);
    const Range window = all.within({reached, reached + engine_->pacer.window()});
    engine_->pacer.stepped(window.size(),
                           stepper.advance(window, model.signals.sample(window), {}));
    reached = window.end;
  }
  for (const EventPtr& copy : copy_fields(&SplitStepper::read)) copy->wait();
  step_ = reached;
  failed_ = false;
  progress.ended = true;
  callbacks.on_progress(progress);
}

}  // namespace lockstep::api
