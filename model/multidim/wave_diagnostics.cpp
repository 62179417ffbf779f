// The fields of sound and light at whole steps, and their energy, in two and three dimensions.
#include "base/parallel.hpp"
#include "model/multidim/staggered.hpp"

namespace lockstep::multidim {
namespace {

class WaveFields final : public NodeDiagnostics {
 public:
  explicit WaveFields(std::shared_ptr<const StaggeredGrid> grid)
      : NodeDiagnostics(grid->space), grid_(std::move(grid)) {
    const bool maxwell = space.problem->equation == Equation::maxwell;
    for (const Component& component : grid_->components) {
      const char* unit = component.leads ? (maxwell ? "V/m" : "Pa") : (maxwell ? "A/m" : "m/s");
      fields.push_back(
          {component.name, unit, "", component.on_faces, true, component.leads ? 0 : -0.5});
    }
    totals = {{"energy", space.dimensions == 2 ? "J/m" : "J",
               [](const Totals& sums) { return sums.energy; }}};
  }

  // With the product of a lagging component before and after the step in place of its square, a
  // lossless scheme conserves this to rounding.
  void add_totals(const StateView& view, Range planes, Totals& sums) const override {
    Box cells = space.nodes(0b111);
    cells[0] = {planes.begin, planes.end == space.axes[0].grid.cells ? cells[0].end : planes.end};
    // A block has whole lines, and its bounds depend on the grid alone.
    const std::size_t axis = space.dimensions - 2;
    const Index size = 16 + (Index{1} << 16) / (size_of(cells) / cells[axis].size());
    grid_->table->prepare(cells[0]);
    std::vector<double> blocks(to_size(ceil_div(cells[axis].size(), size)));
    parallel_blocks(cells[axis].size(), size, [&](Range some) {
      Box part = cells;
      part[axis] = some.shifted(cells[axis].begin);
      grid_->table->for_each(part, [&](const Box& equal, const double* row) {
        for (std::size_t f = 0; f < grid_->components.size(); ++f)
          blocks[to_size(some.begin / size)] += twice_energy(view, equal, grid_->step(row, f), f);
      });
    });
    for (const double twice : blocks) sums.energy += twice / 2;
  }

 private:
  double twice_energy(const StateView& view, const Box& equal, const NodeStep& step,
                      std::size_t f) const {
    if (step.inertia == 0) return 0;
    double squares = 0;
    double poles = 0;
    for_each_line(space, equal, [&](const Cell& first, Index count) {
      const double* own = &view.at(static_cast<int>(f), space.number(first));
      if (grid_->components[f].leads) {
        squares += sum_terms(count, [&](Index i) { return own[i] * own[i]; });
      } else {
        const std::vector<double> rise = rises(step, f, view, first, count);
        squares += sum_terms(
            count, [&](Index i) { return own[i] * (step.kept * own[i] + rise[to_size(i)]); });
      }
      for (int k = 0; k < step.cell.pole_count; ++k) {
        const int field = layout_.pole_field(static_cast<int>(f), k);
        const Index place = grid_->pole_place(view.chunk.cells.begin - view.offset, first);
        const double* current = view.chunk.field(field).data() + place;
        const double* polarisation = view.chunk.field(field + 1).data() + place;
        poles += sum_terms(count, [&](Index i) {
          return step.cell.pole_energy(step.cell.poles[to_size(k)], own[i], current[i],
                                       polarisation[i]);
        });
      }
    });
    return step.inertia * squares + step.volume * poles;
  }

  // What the sources add to a lagging component in a step.
  LinearForm driven(std::size_t component, Cell cell) const {
    LinearForm form;
    if (space.axes[0].periodic) cell[0] = space.axes[0].nearest(cell[0]);
    for (const BoxSource& source : grid_->lagging_sources) {
      if (to_size(source.field) != component) continue;
      for_each_driven(space, source, box_of(cell), [&](const Cell&, double weight) {
        form.push_back({source.signal, Term::signal, weight});
      });
    }
    return form;
  }

  // What the couplings and the sources add to it, along a line of cells.
  std::vector<double> rises(const NodeStep& step, std::size_t component, const StateView& view,
                            const Cell& first, Index count) const {
    std::vector<double> sums = grid_->coupling_terms(step, component, view, first, count);
    for (Index i = 0; i < count && !grid_->lagging_sources.empty(); ++i)
      sums[to_size(i)] += view.value_of(driven(component, moved(first, space.dimensions - 1, i)));
    return sums;
  }

  // A lagging component at a whole step is the mean of its values half a step before and after.
  LinearForm node(int field, const Cell& cell) const override {
    const auto f = to_size(field);
    if (grid_->components[f].leads) return state_at(field, cell);
    const NodeStep step = grid_->step(grid_->table->row(cell).data(), f);
    LinearForm form = state_at(field, cell, (1 + step.kept) / 2);
    const double* gain = step.gains.data();
    for (const Coupling& coupling : grid_->components[f].couplings) {
      const auto [high, low] = grid_->coupled_cells(f, coupling, cell);
      add_to(form, state_at(coupling.component, high), *gain / 2);
      add_to(form, state_at(coupling.component, low), -*gain++ / 2);
    }
    add_to(form, driven(f, cell), 0.5);
    return form;
  }

  void read_nodes(int field, const StateView& view, const Box& nodes,
                  double* values) const override {
    const auto f = to_size(field);
    if (grid_->components[f].leads) return NodeDiagnostics::read_nodes(field, view, nodes, values);
    for (const Index image : {Index{0}, space.axes[0].cells.size()}) {
      Box own = nodes;
      own[0] = own[0].shifted(-image).within(space.axes[0].cells);
      grid_->table->for_each(own, [&](Box equal, const double* row) {
        const NodeStep step = grid_->step(row, f);
        equal[0] = equal[0].shifted(image);
        for_each_line(space, equal, [&](const Cell& first, Index count) {
          const std::vector<double> rise = rises(step, f, view, first, count);
          const double* before = &view.at(field, space.number(first));
          double* to = values + place_in(nodes, first);
          for (Index i = 0; i < count; ++i)
            to[i] = ((1 + step.kept) * before[i] + rise[to_size(i)]) / 2;
        });
      });
    }
  }

  std::vector<int> inputs_of(int field) const override {
    const Component& component = grid_->components[to_size(field)];
    std::vector<int> inputs{field};
    if (component.leads) return inputs;
    for (const Coupling& coupling : component.couplings) inputs.push_back(coupling.component);
    return inputs;
  }

  double parity(int /*field*/, std::size_t axis, int side) const override {
    return grid_->parity(axis, side);
  }

  std::shared_ptr<const StaggeredGrid> grid_;
  YeeLayout layout_{grid_->physics};
};

}  // namespace

std::shared_ptr<const NodeDiagnostics> make_wave_diagnostics(
    std::shared_ptr<const StaggeredGrid> grid) {
  return std::make_shared<WaveFields>(std::move(grid));
}

}  // namespace lockstep::multidim
