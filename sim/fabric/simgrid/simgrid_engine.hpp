// The process's one SimGrid engine, kept quiet.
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

// Loads a platform from XML text. Only one can ever be loaded.
void load_simgrid_platform(std::string_view xml);

// The engine, with an empty platform if none has been loaded.
simgrid::s4u::Engine& simgrid_engine_with_platform();

void set_simgrid_resolution(Seconds resolution);

// SimGrid aborts on input that it does not like, and nothing can catch that. From now on an abort ends the
// process with the exit status of bad input, after printing what `explain` makes of SimGrid's last words.
void on_simgrid_abort(std::function<std::string(std::string_view cause)> explain);

// SimGrid also crashes on some platforms. While one of these exists, a crash counts as an abort of SimGrid's.
class SimgridAtWork {
 public:
  SimgridAtWork();
  SimgridAtWork(const SimgridAtWork&) = delete;
  SimgridAtWork& operator=(const SimgridAtWork&) = delete;
  ~SimgridAtWork();
};

// XML that goes before the platform element. It has no line break.
constexpr std::string_view simgrid_prolog =
    R"(<?xml version='1.0'?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)";

}  // namespace forerun::inline fabric
