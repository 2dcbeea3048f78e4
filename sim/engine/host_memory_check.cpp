#include "engine/host_memory_check.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/error.hpp"
#include "core/host_memory.hpp"

namespace forerun::engine {
namespace {

// A little under what runs were measured to take, so that none that fits is refused.
constexpr Bytes of_a_thread{1200};
constexpr Bytes of_a_request{170};  // with its half of a message and of a flow

constexpr int sampled_ranks = 7;
constexpr int sampled_operations = 1 << 14;
constexpr int sampling_instance = -1;

// The least of the computer's memory, and the limits of the process and of its control groups.
Bytes memory_at_hand() {
  auto least = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      least = std::min(least, static_cast<double>(limit.rlim_cur));
  }
  std::string line;
  for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      if (double limit = 0; std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> limit)
        least = std::min(least, limit);
      if (group.empty()) break;
    }
  }
  return Bytes(least);
}

// Of the algorithms, only the linear ones post to all members at once.
int requests_of(const op::Collective& call, Machine& machine) {
  const int size = call.communicator->size();
  const bool is_to_all =
      call.kind == CollectiveKind::alltoallv ||
      (call.kind == CollectiveKind::alltoall && size < machine.mpi.protocol().lockstep_from);
  if (!is_to_all) return 1;
  const auto& algorithm =
      machine.mpi.choose({call.kind, call.request != blocking, size, call.bytes, !call.blocks.empty()});
  return algorithm.name == "linear" ? 2 * (size - 1) : 1;
}

Bytes need_of(OperationStream& stream, Machine& machine) {
  int open = 0;
  int most = 0;
  Operation operation;
  for (int at = 0; at < sampled_operations && stream.next({}, operation); ++at) {
    const auto& action = operation.action;
    if (const auto* send = std::get_if<op::Send>(&action)) open += send->request != blocking ? 1 : 0;
    if (const auto* receive = std::get_if<op::Receive>(&action)) open += receive->request != blocking ? 1 : 0;
    if (const auto* call = std::get_if<op::Collective>(&action))
      most = std::max(most, requests_of(*call, machine));
    most = std::max(most, open);
    if (std::holds_alternative<op::Wait>(action) || std::holds_alternative<op::Signal>(action)) open = 0;
  }
  return of_a_thread + of_a_request * most;
}

// The median of the sample, as a leader is unlike the rest.
Bytes need_of_a_rank(Program& program, int ranks, Machine& machine) {
  std::array<Bytes, sampled_ranks> needs{};
  try {
    for (std::int64_t at = 0; auto& need : needs) {
      for (const auto& stream :
           program.open(static_cast<Rank>(at++ * ranks / sampled_ranks), sampling_instance))
        need += need_of(*stream, machine);
    }
  } catch (const InputError&) {
    return of_a_thread;  // its steps depend on messages, or else the run will report it
  }
  std::ranges::sort(needs);
  return needs[sampled_ranks / 2];
}

}  // namespace

void require_host_memory(std::deque<Job>& jobs, Machine& machine) {
  constexpr int always_fit = 1024;
  Bytes need;
  for (auto& job : jobs) {
    auto& workload = job.workload();
    const int ranks = workload.job().ranks;
    if (ranks > always_fit)
      need += need_of_a_rank(workload.program(), ranks, machine) * ranks * workload.copies().value_or(1);
  }
  if (need == Bytes()) return;
  if (const Bytes at_hand = memory_at_hand(); need > at_hand) throw HostMemoryExceeded(need, at_hand);
  prefer_huge_pages(need * 2);
}

}  // namespace forerun::engine
