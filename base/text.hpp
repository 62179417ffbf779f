// Wording shared by messages.
#pragma once

#include <string>

namespace lockstep {

// "76.3 MiB"
std::string format_bytes(double bytes);
// "2.29 ms"
std::string format_seconds(double seconds);

}  // namespace lockstep
