#include "core/process_pool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

#include "core/text.hpp"

namespace forerun::inline core {
namespace {

// A child's pipe carries whatever the child prints, then this separator, and then the return value.
constexpr char result_separator = '\0';
constexpr int out_of_memory_status = 111;

Bytes own_data_size() {
  std::array<double, 6> pages{};
  std::ifstream sizes("/proc/self/statm");
  for (auto& count : pages) sizes >> count;
  return Bytes(pages.back() * static_cast<double>(sysconf(_SC_PAGESIZE)));
}

void apply_limits(const ChildLimits& limits) {
  if (limits.memory) {
    const auto bytes = static_cast<rlim_t>((own_data_size() + *limits.memory).value());
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_DATA, &limit);
  }
  if (limits.time) {
    constexpr std::int64_t million = 1'000'000;
    const auto microseconds = std::llround(std::clamp(limits.time->value() * million, 1.0, 1e15));
    const itimerval alarm{.it_value = {microseconds / million, microseconds % million}};
    std::signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &alarm, nullptr);
  }
}

[[noreturn]] void run_child(const std::function<std::string()>& body, const ChildLimits& limits, int pipe,
                            pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(pipe, STDOUT_FILENO);
  dup2(pipe, STDERR_FILENO);
  close(pipe);
  std::set_new_handler([] { _exit(out_of_memory_status); });
  apply_limits(limits);
  try {
    const auto result = body();
    std::cout << result_separator << result << std::flush;
    _exit(0);
  } catch (const std::bad_alloc&) {
    _exit(out_of_memory_status);
  } catch (const std::exception& error) {
    std::cerr << error.what();
    _exit(1);
  }
}

ChildResult decode_child_result(int status, const std::string& output) {
  using enum ChildResult::Cause;
  if (WIFSIGNALED(status)) {
    if (WTERMSIG(status) == SIGALRM) return {out_of_time, "it ran out of time"};
    return {killed, fmt::format("its process ended on signal {} ({})", WTERMSIG(status),
                                strsignal(WTERMSIG(status)))};
  }
  if (WEXITSTATUS(status) == out_of_memory_status) return {out_of_memory, "it ran out of memory"};
  if (WEXITSTATUS(status) != 0) return {failed, std::string(trimmed(output))};
  return {returned, output.substr(output.find(result_separator) + 1)};
}

}  // namespace

ProcessPool::~ProcessPool() {
  for (const auto& child : running_) {
    kill(child.id, SIGKILL);
    waitpid(child.id, nullptr, 0);
    close(child.pipe);
  }
}

void ProcessPool::start(const std::function<std::string()>& body,
                        std::function<void(const ChildResult&)> on_end) {
  wait_for_slot();
  std::cout.flush();
  std::array<int, 2> ends{};
  const pid_t parent = getpid();
  const pid_t id = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (id < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id == 0) run_child(body, limits_, ends[1], parent);
  close(ends[1]);
  running_.push_back({id, ends[0], {}, std::move(on_end)});
}

void ProcessPool::wait_until(int running) {
  constexpr int poll_timeout_ms = 200;
  std::array<char, 1U << 14U> block{};
  while (std::ssize(running_) > running) {
    std::vector<pollfd> pipes;
    pipes.reserve(running_.size());
    for (const auto& child : running_) pipes.push_back({.fd = child.pipe, .events = POLLIN});
    poll(pipes.data(), pipes.size(), poll_timeout_ms);
    for (auto i = std::ssize(pipes) - 1; i >= 0; --i) {
      if (pipes[i].revents == 0) continue;
      if (const auto count = read(pipes[i].fd, block.data(), block.size()); count != 0) {
        running_[i].output.append(block.data(), std::max<ssize_t>(count, 0));
        continue;
      }
      const Child child = std::move(running_[i]);
      running_.erase(running_.begin() + i);
      close(child.pipe);
      int status = 0;
      waitpid(child.id, &status, 0);
      child.on_end(decode_child_result(status, child.output));
    }
    on_wait();
  }
}

std::error_code exec_command(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (auto& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  return {errno, std::generic_category()};
}

ChildResult output_of(std::vector<std::string> command) {
  ChildResult result;
  ProcessPool child(1);
  child.start([&]() -> std::string { throw std::system_error(exec_command(command)); },
              [&](const ChildResult& end) { result = end; });
  child.finish();
  return result;
}

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace forerun::inline core
