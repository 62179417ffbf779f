#include "api/outputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "io/results/disk.hpp"
#include "io/results/file_reader.hpp"
#include "io/text/strings.hpp"

namespace lockstep::api {
namespace {

namespace fs = std::filesystem;

struct FileFormat {
  std::string_view name;
  config::Names extensions;  // the first is the usual one
};

// A netCDF-4 file is an HDF5 file, and netCDF's readers open Lockstep's results.
constexpr FileFormat file_formats[] = {
    {"HDF5", ".h5 .hdf5 .hdf .he5 .nc .nc4"},
    {"CSV", ".csv"},
    {"TSV", ".tsv .tab"},
    {"NumPy", ".npy"},
    {"JSON", ".json .jsonl .ndjson"},
    {"YAML", ".yaml .yml"},
    {"plain text", ".txt"},
    {"a NumPy archive", ".npz"},
    {"a spreadsheet", ".xlsx .xls .xlsm .xlsb .ods"},
    {"VTKHDF", ".vtkhdf"},
    {"one of VTK's older formats", ".vtk .vti .vtr .vts .vtu .vtp .pvd"},
    {"XML", ".xml .xdmf .xmf .html .htm"},
    {"a picture", ".png .svg .gif .jpg .jpeg .tif .tiff .bmp .webp .pdf .eps .ps"},
    {"a video", ".mp4 .avi .mov .mkv .webm"},
    {"a compressed file", ".gz .bz2 .xz .zst .lz4 .zip .7z .tar .tgz"},
    {"another program's format",
     ".mat .parquet .feather .arrow .orc .pkl .pickle .pt .pth .safetensors .zarr .fits .root "
     ".sqlite .db .rds .rdata .jld2 .wav .toml .docx"},
};

bool holds_a_result(const fs::path& file) {
  try {
    // Unlike a report, a result has one backend.
    return !FileReader(file, FileReader::Mode::stored).text_attribute("backend").empty();
  } catch (const InputError&) {
    return false;  // The file is missing or not Lockstep's, which OutputLock deals with.
  }
}

}  // namespace

std::string_view promised_format(const fs::path& file) {
  const std::string extension = config::lower_case(file.extension().string());
  for (const auto& [name, extensions] : file_formats) {
    if (!extension.empty() && config::is_listed(extensions, extension)) return name;
  }
  return {};
}

std::vector<std::string> name_warnings(const fs::path& file, std::string_view format) {
  const std::string_view promised = promised_format(file);
  if (promised.empty() || promised == format) return {};
  const config::Names fitting =
      std::ranges::find(file_formats, format, &FileFormat::name)->extensions;
  return {
      fmt::format("{} is written as {}, though its name promises {}; end the name in {}{}",
                  file.string(), format, promised, fitting.substr(0, fitting.find(' ')),
                  format == "HDF5" ? ", and get CSV or .npy from it with `lockstep export`" : "")};
}

void refuse_foreign_file(const Output& output, std::string_view kind,
                         bool (*is_own)(std::string_view start)) {
  if (std::error_code ignored; output.force || !fs::is_regular_file(output.file, ignored)) return;
  const std::string start = Descriptor::for_reading(output.file).read(0, 2048);
  if (start.empty() || is_own(start)) return;
  throw InputError(fmt::format(
      "{} exists, and is not {} that Lockstep wrote; name another file, or replace it with --force",
      output.file.string(), kind));
}

void refuse_same_file(std::string_view what, const fs::path& file,
                      const std::vector<fs::path>& others) {
  std::error_code ignored;
  const fs::path place = fs::weakly_canonical(fs::absolute(file, ignored), ignored);
  for (const fs::path& other : others) {
    if (fs::equivalent(file, other, ignored) ||
        (!place.empty() && place == fs::weakly_canonical(fs::absolute(other, ignored), ignored))) {
      throw InputError(fmt::format("{} {} would overwrite {}; name another file", what,
                                   file.string(), other.string()));
    }
  }
}

TempFile unlocked_temporary(const fs::path& file) {
  return {hidden_path(file, std::to_string(getpid())), file};
}

ReportLock::ReportLock(const Output& report, const std::vector<fs::path>& inputs,
                       const Callbacks& callbacks)
    : OutputLock(report.file, inputs, report.force) {
  if (!report.force && holds_a_result(report.file)) {
    throw InputError(fmt::format(
        "{} holds the result of a run, which this report would replace; write elsewhere with -o, "
        "or replace it with --force",
        report.file.string()));
  }
  callbacks.warn(name_warnings(report.file, "HDF5"));
}

}  // namespace lockstep::api
