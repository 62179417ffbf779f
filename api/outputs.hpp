// What a job checks of the files that it is about to write: that the name does not promise another
// format, and that no file of the user's is lost.
#pragma once

#include "api/api.hpp"

namespace lockstep::api {

// The format that a file's extension promises, such as "HDF5" or "CSV". It is empty if the
// extension is missing, or stands for no format in particular.
std::string_view promised_format(const std::filesystem::path& file);

// A warning, or none, for a file that is written in `format` whatever its name promises.
std::vector<std::string> name_warnings(const std::filesystem::path& file, std::string_view format);

// Throws InputError if the output is a regular file with contents that `is_own` does not recognise
// from their first bytes, unless it is forced. `kind` is what would be written, such as "a trace".
void refuse_foreign_file(const Output& output, std::string_view kind,
                         bool (*is_own)(std::string_view start));

// Throws InputError if `file` is one of `others` by any name. `what` introduces it, such as
// "--trace".
void refuse_same_file(std::string_view what, const std::filesystem::path& file,
                      const std::vector<std::filesystem::path>& others);

// No lock guards a picture or an exported file, so each process has a temporary file of its own.
TempFile unlocked_temporary(const std::filesystem::path& file);

// Throws if the picture cannot be drawn, or would replace a file that is no picture of Lockstep's.
void require_drawable(const Output& picture);
bool is_picture(const std::filesystem::path& file);
// Has the plotter draw it, with these arguments and this standard input.
void draw_picture(const Output& picture, std::vector<std::string> arguments,
                  std::string_view input = {});

// Locks a report. Throws InputError if it would replace a run's result; warns of a misleading name.
struct ReportLock : OutputLock {
  ReportLock(const Output& report, const std::vector<std::filesystem::path>& inputs,
             const Callbacks& callbacks);
};

}  // namespace lockstep::api
