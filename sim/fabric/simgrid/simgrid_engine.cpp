#include "fabric/simgrid/simgrid_engine.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xbt/log.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <simgrid/s4u/Engine.hpp>
#include <system_error>

#include "core/error.hpp"
#include "core/text.hpp"

// This header comes last, because it uses macros that it does not include.
#include <simgrid/version.h>

namespace forerun::inline fabric {
namespace {

struct CapturedLog {
  char* text = nullptr;
  std::size_t size = 0;
  volatile bool is_inside_simgrid = false;
  std::function<std::string(std::string_view)> explain = [](std::string_view cause) {
    return InputError({}, fmt::format("SimGrid stopped: {}", cause)).what() + std::string();
  };
};

CapturedLog& captured_log() {
  static CapturedLog instance;
  return instance;
}

// abort() itself raises this signal, so the handler may do more than is usually safe in a signal handler.
void report_abort(int /*signal*/) {
  std::fflush(stderr);
  const std::string_view message(captured_log().text, captured_log().size);
  std::cerr << captured_log().explain(trimmed(message.substr(0, message.find("Backtrace")))) << '\n';
  _exit(InputError::exit_status);
}

void report_crash(int signal) {
  std::signal(signal, SIG_DFL);
  if (!captured_log().is_inside_simgrid) return;  // The crash is forerun's own, and is raised again.
  std::fputs("it crashes on it, as it does when a route is missing or a cluster's shape is impossible",
             stderr);
  report_abort(signal);
}

simgrid::s4u::Engine* start_engine() {
  // This captures what SimGrid writes to C's stderr. forerun writes to std::cerr, which keeps the real
  // stream.
  stderr = open_memstream(&captured_log().text, &captured_log().size);
  xbt_log_control_set("root.app:stderr root.thresh:critical root.fmt:%m%n");
  const auto interrupt = std::signal(SIGINT, SIG_DFL);
  auto* engine = new simgrid::s4u::Engine("forerun");  // It is never freed, because that is slow.
  std::signal(SIGINT, interrupt);
  std::signal(SIGSEGV, report_crash);
  std::signal(SIGFPE, report_crash);
  std::signal(SIGABRT, report_abort);

  // SimGrid's default model is fitted to TCP, and multiplies latencies by 13.
  simgrid::s4u::Engine::set_config("network/model:CM02");
  simgrid::s4u::Engine::set_config("network/crosstraffic:0");
  simgrid::s4u::Engine::set_config(SIMGRID_VERSION >= 33300 ? "precision/work-amount:1e-9"
                                                            : "maxmin/precision:1e-9");
  return engine;
}

bool& has_platform() {
  static bool loaded = false;
  return loaded;
}

}  // namespace

SimgridCrashGuard::SimgridCrashGuard() {
  captured_log().is_inside_simgrid = true;
}

SimgridCrashGuard::~SimgridCrashGuard() {
  captured_log().is_inside_simgrid = false;
}

simgrid::s4u::Engine& simgrid_engine() {
  static auto* const engine = start_engine();
  return *engine;
}

void load_simgrid_platform(std::string_view xml) {
  const int file = memfd_create("platform", MFD_CLOEXEC);
  if (file < 0 || write(file, xml.data(), xml.size()) != std::ssize(xml)) {
    throw std::system_error(errno, std::generic_category(), "cannot hand the platform to SimGrid");
  }
  has_platform() = true;
  simgrid_engine().load_platform(fmt::format("/proc/self/fd/{}", file));
  close(file);
}

simgrid::s4u::Engine& simgrid_engine_with_platform() {
  if (!has_platform()) {
    load_simgrid_platform(fmt::format(
        R"({}<platform version="4.1"><zone id="world" routing="None"/></platform>)", simgrid_prolog));
  }
  return simgrid_engine();
}

void set_simgrid_resolution(Seconds resolution) {
  simgrid_engine();
  simgrid::s4u::Engine::set_config(SIMGRID_VERSION >= 33300 ? "precision/timing" : "surf/precision",
                                   resolution.value());
}

void on_simgrid_abort(std::function<std::string(std::string_view)> explain) {
  captured_log().explain = std::move(explain);
}

}  // namespace forerun::inline fabric
