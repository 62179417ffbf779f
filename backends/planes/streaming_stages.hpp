// Prints the stages that the streaming kernel takes for each plane.
//
// They are straight code, so a thread holds just the planes and exchanges just the cells that the
// update needs. The array vV_A is a thread's cells of version V, A planes before its newest.
#pragma once

#include <map>
#include <string>

#include "backends/planes/schedule.hpp"
#include "backends/planes/streaming_shape.hpp"

namespace lockstep::planes {

// One of the kernel's loops over planes.
struct Loop {
  // If it is not, each cell looks its row up in each plane, and there may be any zones, sources and
  // taps. If it is, all stages have the same coefficients, and only stores are behind a branch.
  bool settled = false;
  bool holds_row = false;  // whether each thread holds one row of coefficients in registers
  // The one zone of a settled loop, or -1. The array zF_A is a thread's cells of its field F, A
  // planes behind the loading, and zF those of its profile F.
  int zone = -1;
};

class StreamingStages {
 public:
  StreamingStages(const UpdateProgram& program, const StreamingShape& shape);

  int shared_values() const;
  // No stage follows the loading by more planes than this.
  int lag() const { return shape_.depth * schedule_.reach.after[0]; }
  int first_lag() const { return schedule_.stages[1].lag; }
  // The arrays that are kept from one plane to the next.
  std::string declarations() const;
  // All stages, of one plane each.
  std::string print(Loop loop) const;
  // What each turn of a loop must end with.
  std::string ending() const;

 private:
  // One of the values that each thread holds.
  struct Held {
    int version, age, cell;
    auto operator<=>(const Held&) const = default;  // NOLINT(modernize-use-nullptr)
    std::string text() const;
  };
  // A value of the thread so many rows and columns of threads away.
  struct Wanted {
    Held value;
    int rows, columns;
    auto operator<=>(const Wanted&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  // A value's place in shared memory, and the stage before which it is put there. All that is known
  // when a plane has been loaded goes there at once, behind one barrier.
  struct Slot {
    std::size_t number, stage;
  };
  // The values that a stage takes from other threads, and the code that does so.
  struct Fetches {
    std::map<Wanted, std::size_t> numbers;
    std::string text;
    std::size_t count = 0;
  };

  int cells() const { return shape_.rows * shape_.columns; }
  const StageProgram& code_of(const Schedule::Stage& stage) const {
    return program_.stages[to_size(stage.stage)];
  }
  bool is_dense(int field) const { return program_.zone_of_field(field) < 0; }
  Wanted locate(const Schedule::Stage& stage, const GraphNode& node, int cell) const;
  bool goes_through_memory(const Wanted& wanted) const;
  std::string publish(std::size_t stage) const;
  std::string value_of(const Schedule::Stage& stage, const GraphNode& node, int cell,
                       Fetches& fetches) const;
  std::string print_cell(const Schedule::Stage& stage, const StageProgram& code, int cell,
                         const std::string& row, Fetches& fetches) const;
  std::string arithmetic(const Schedule::Stage& stage, Loop loop, Fetches& fetches) const;
  std::string copies(const Schedule::Stage& stage) const;
  std::string in_zone(const Schedule::Stage& stage, Loop loop, Fetches& fetches) const;
  std::string corrections(Range numbers, Loop loop, Fetches& fetches) const;
  std::string ageing(std::size_t stage) const;
  std::string finishing(Range numbers, Loop loop) const;

  const UpdateProgram& program_;
  StreamingShape shape_;
  Schedule schedule_;
  std::vector<std::vector<Line>> lines_;   // of each stage of a step
  std::vector<std::vector<int>> carried_;  // likewise
  std::vector<std::size_t> last_readers_ = std::vector<std::size_t>(schedule_.versions.size());
  std::map<Held, Slot> slots_;
};

}  // namespace lockstep::planes
