#include <fmt/format.h>

#include "api/outputs.hpp"
#include "api/plotter.hpp"
#include "io/results/disk.hpp"
#include "io/results/file_reader.hpp"
#include "io/text/strings.hpp"

namespace lockstep::api {
namespace {

using namespace std::string_view_literals;

// Lockstep 0.1.0 drew with gnuplot, and left no mark. Its pictures are known by how gnuplot starts
// each format, and by their width, which is always 1000 (0x03e8).
bool is_unmarked_picture(std::string_view start) {
  const auto has = [&](std::string_view text) { return start.find(text) != start.npos; };
  constexpr std::size_t second_png_chunk = 37;
  constexpr std::size_t gif_palette = 13;
  if (start.starts_with("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x03\xe8"sv))
    return start.find("bKGD") == second_png_chunk && !has("tEXt") && !has("pHYs");
  if (start.starts_with("GIF89a\xe8\x03"))
    return start.find("\xff\xff\xff\0\0\0\xa0\xa0\xa0"sv) == gif_palette;
  return has("viewBox=\"0 0 1000 ") && has("Produced by GNUPLOT");
}

// python/lockstep/plot/saving.py puts its mark in each format's metadata.
bool is_own_picture(std::string_view start) {
  for (const std::string_view mark :
       {"tEXtSoftware\0Drawn by Lockstep"sv, "<dc:title>Drawn by Lockstep</dc:title>"sv,
        "!\xfe\021Drawn by Lockstep"sv}) {
    if (start.find(mark) != start.npos) return true;
  }
  return is_unmarked_picture(start);
}

std::string picture_format(const std::filesystem::path& picture) {
  if (is_picture(picture)) return config::lower_case(picture.extension().string()).substr(1);
  throw InputError(
      fmt::format("cannot draw {}: a picture's name ends in .png, .svg or .gif", picture.string()));
}

std::vector<std::string> plotter_flags(const PlotChoice& choice) {
  std::vector<std::string> flags;
  for (const std::string& dataset : choice.datasets) flags.push_back("--dataset=" + dataset);
  for (const Index frame : choice.frames) flags.push_back(fmt::format("--frame={}", frame));
  if (choice.variant) flags.push_back(fmt::format("--variant={}", *choice.variant));
  if (choice.range) flags.push_back("--range=" + *choice.range);
  if (choice.limits) flags.push_back("--limits=" + *choice.limits);
  for (const std::string& slice : choice.slices) flags.push_back("--slice=" + slice);
  if (choice.log) flags.emplace_back("--log");
  return flags;
}

}  // namespace

bool is_picture(const std::filesystem::path& file) {
  return file.has_extension() &&
         config::is_listed(".png .svg .gif", config::lower_case(file.extension().string()));
}

void draw_picture(const Output& picture, std::vector<std::string> arguments,
                  std::string_view input) {
  refuse_foreign_file(picture, "a picture", is_own_picture);
  arguments.insert(arguments.begin(), {"--format", picture_format(picture.file)});
  const std::string bytes = run_plotter(arguments, input);
  TempFile temporary = unlocked_temporary(picture.file);
  temporary.contents().write(0, bytes);
  temporary.publish(Durability::cached);
}

void require_drawable(const Output& picture) {
  picture_format(picture.file);
  refuse_irreplaceable(picture.file, {});
  unlocked_temporary(picture.file);
  refuse_foreign_file(picture, "a picture", is_own_picture);
  run_plotter({});
}

std::filesystem::path plot(const std::filesystem::path& file, const Output& output,
                           const PlotChoice& choice) {
  const Output picture{output.file_or(std::filesystem::path(file).replace_extension(".png")),
                       output.force};
  refuse_irreplaceable(picture.file, {file});
  std::vector<std::string> arguments = plotter_flags(choice);
  arguments.insert(arguments.end(), {"--", file});
  // This refuses a file as every other command does, and checks a checkpoint's checksum.
  const FileReader checked(file);
  draw_picture(picture, arguments);
  return picture.file;
}

}  // namespace lockstep::api
