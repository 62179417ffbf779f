// What must hold of each reader for any bytes at all. libFuzzer and the seeded tests both call
// these.
#pragma once

#include <string_view>

namespace lockstep {

// `reader` is config, formula, csv or npy. Returns whether it accepted the bytes; a refusal must be
// an InputError. Throws std::logic_error if a property of the result is broken.
bool exercise_reader(std::string_view reader, std::string_view bytes);

}  // namespace lockstep
