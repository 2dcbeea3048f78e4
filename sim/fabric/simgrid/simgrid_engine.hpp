// The one SimGrid engine of the process, with its log output captured.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/units.hpp"

namespace simgrid::s4u {
class Engine;
}

namespace forerun::inline fabric {

simgrid::s4u::Engine& simgrid_engine();

// Loads a platform from XML text. A process can load only one.
void load_simgrid_platform(std::string_view xml);

// Returns the engine, after loading an empty platform if it has none.
simgrid::s4u::Engine& simgrid_engine_with_platform();

void set_simgrid_resolution(Seconds resolution);

// SimGrid aborts on input that it rejects, and an abort cannot be caught. After this call, an abort prints
// what `explain` returns for SimGrid's last message, and exits with the status for bad input.
void on_simgrid_abort(std::function<std::string(std::string_view cause)> explain);

// SimGrid also crashes on some platforms. While an object of this class exists, a crash is handled like an
// abort.
class SimgridCrashGuard {
 public:
  SimgridCrashGuard();
  SimgridCrashGuard(const SimgridCrashGuard&) = delete;
  SimgridCrashGuard& operator=(const SimgridCrashGuard&) = delete;
  ~SimgridCrashGuard();
};

// The XML that precedes the platform element. It has no line break, so that line numbers stay the same.
constexpr std::string_view simgrid_prolog =
    R"(<?xml version='1.0'?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)";

}  // namespace forerun::inline fabric
