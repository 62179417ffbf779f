// Heat as one would write it by hand and leave to the compiler: one step for each pass.
// `plain_loops CELLS STEPS` steps the headline problem's formula, and a third argument makes it
// the layered slab of configs/small_slab.yaml. It prints its time and a sum of the result as JSON.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

namespace {

// Returns the seconds taken. `u` has a cell of padding at either end.
template <class Face>
double step(std::vector<double>& u, long steps, const Face& fourier_number) {
  std::vector<double> next(u.size());
  const auto began = std::chrono::steady_clock::now();
  for (; steps > 0; --steps) {
    const double* __restrict in = u.data();
    double* __restrict out = next.data();
    for (std::size_t i = 1; i + 1 < u.size(); ++i) {
      out[i] = std::fma(fourier_number(i), in[i + 1] - in[i],
                        std::fma(-fourier_number(i - 1), in[i] - in[i - 1], in[i]));
    }
    u.swap(next);
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

// For the face to the right of each cell.
std::vector<double> slab_fourier_numbers(std::size_t cells) {
  const auto diffusivity = [](std::size_t i) { return i <= 30 ? 1 : i <= 70 ? 0.25 : 0.5; };
  std::vector<double> numbers(cells + 1);
  for (std::size_t i = 0; i <= cells; ++i) {
    numbers[i] = 0.0001 * 2 / (1 / diffusivity(i) + 1 / diffusivity(i + 1));
  }
  return numbers;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return std::fputs("usage: plain_loops CELLS STEPS [layered]\n", stderr), 2;
  const std::size_t cells = std::stoul(arguments[1]);
  const long steps = std::stol(arguments[2]);
  std::vector<double> u(cells + 2);
  std::iota(u.begin() + 1, u.end() - 1, 0.5);
  const std::vector<double> slab = slab_fourier_numbers(count > 3 ? cells : 0);
  const double seconds = count > 3 ? step(u, steps, [&](std::size_t i) { return slab[i]; })
                                   : step(u, steps, [](std::size_t) { return 0.1; });
  std::printf("{\"seconds\": %.17g, \"sum\": %.17g}\n", seconds,
              std::accumulate(u.begin(), u.end(), 0.0));
}
