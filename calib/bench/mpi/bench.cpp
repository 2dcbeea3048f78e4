// Measures an MPI library and its network, and prints a measurement table. The patterns are those of
// workloads/benchmarks/. It builds alone: mpicxx -O2 -std=c++17 bench.cpp
// Its one argument is about how many seconds it may take.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int window = 64;
constexpr int largest = 4 << 20;
constexpr std::size_t buffer_size = std::size_t{64} << 20U;
constexpr double pause_seconds = 0.02;

std::vector<char> out(buffer_size, 1);
std::vector<char> in(buffer_size);

// A subset of the ranks, with equally many on each of its nodes, ordered by node.
struct Team {
  MPI_Comm ranks = MPI_COMM_NULL;
  int nodes = 0;
  int size = 0;
  int rank = 0;
  bool takes_mean = false;
};

using Pattern = std::function<void(const Team&, int bytes)>;

void hold() {
  for (const double end = MPI_Wtime() + pause_seconds; MPI_Wtime() < end;) continue;
}

void pingpong(const Team& team, int bytes) {
  if (team.rank == 0) MPI_Send(out.data(), bytes, MPI_BYTE, 1, 0, team.ranks);
  MPI_Recv(in.data(), bytes, MPI_BYTE, 1 - team.rank, 0, team.ranks, MPI_STATUS_IGNORE);
  if (team.rank == 1) MPI_Send(out.data(), bytes, MPI_BYTE, 0, 0, team.ranks);
}

void late_receive(const Team& team, int bytes) {
  if (team.rank == 0) MPI_Send(out.data(), bytes, MPI_BYTE, 1, 0, team.ranks);
  hold();
  if (team.rank == 0) MPI_Send(out.data(), 0, MPI_BYTE, 1, 1, team.ranks);
  if (team.rank == 1) MPI_Recv(in.data(), bytes, MPI_BYTE, 0, 0, team.ranks, MPI_STATUS_IGNORE);
  if (team.rank == 1) MPI_Recv(in.data(), 0, MPI_BYTE, 0, 1, team.ranks, MPI_STATUS_IGNORE);
}

void late_exchange(const Team& team, int bytes) {
  MPI_Request receive{};
  MPI_Barrier(team.ranks);
  if (team.rank == 1) MPI_Probe(0, 0, team.ranks, MPI_STATUS_IGNORE);
  MPI_Irecv(in.data(), bytes, MPI_BYTE, 1 - team.rank, 0, team.ranks, &receive);
  MPI_Send(out.data(), bytes, MPI_BYTE, 1 - team.rank, 0, team.ranks);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

void stream(const Team& team, int bytes, bool goes_both_ways) {
  const int half = team.size / 2;
  const int partner = (team.rank + half) % team.size;
  const bool is_first = team.rank < half;
  std::vector<MPI_Request> requests;
  for (int at = 0; at < window && (goes_both_ways || !is_first); ++at)
    MPI_Irecv(&in[std::size_t{1} * at * bytes], bytes, MPI_BYTE, partner, 0, team.ranks,
              &requests.emplace_back());
  for (int at = 0; at < window && (goes_both_ways || is_first); ++at)
    MPI_Isend(out.data(), bytes, MPI_BYTE, partner, 0, team.ranks, &requests.emplace_back());
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  if (!goes_both_ways && is_first)
    MPI_Recv(in.data(), 4, MPI_BYTE, partner, 1, team.ranks, MPI_STATUS_IGNORE);
  if (!goes_both_ways && !is_first) MPI_Send(out.data(), 4, MPI_BYTE, partner, 1, team.ranks);
}

// Returns the time of one call: the mean over the ranks for a collective, and otherwise the maximum.
double time_of(const Team& team, const Pattern& pattern, int bytes, int calls) {
  MPI_Barrier(team.ranks);
  const double start = MPI_Wtime();
  for (int call = 0; call < calls; ++call) pattern(team, bytes);
  const double own = MPI_Wtime() - start;
  double all = 0;
  MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, team.takes_mean ? MPI_SUM : MPI_MAX, team.ranks);
  return all / (team.takes_mean ? team.size : 1) / calls;
}

// Prints the median of five samples, which together take about `seconds`. Returns the time of one call.
double measure(const Team& team, const char* name, const Pattern& pattern, int parts, int bytes,
               double seconds) {
  constexpr int samples = 5;
  const double first = time_of(team, pattern, bytes, 1);
  const double once = first < seconds / samples ? time_of(team, pattern, bytes, 2) : first;
  std::vector<double> times(samples);
  for (double& time : times)
    time = time_of(team, pattern, bytes, static_cast<int>(std::clamp(seconds / samples / once, 2.0, 1e4))) /
           parts;
  std::sort(times.begin(), times.end());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / samples;
  const double squares = std::accumulate(times.begin(), times.end(), 0.0, [&](double sum, double time) {
    return sum + (time - mean) * (time - mean);
  });
  if (team.rank == 0) {
    std::printf("mpi.%s,%d,%d,%d,,,%.6g,%.3f\n", name, team.nodes, team.size, bytes, times[samples / 2],
                std::sqrt(squares / (samples - 1)) / mean);
    std::fflush(stdout);
  }
  return times[samples / 2] * parts;
}

// Sizes grow fourfold, until one call would take more than a share of the time.
void measure_sizes(const Team& team, const char* name, const Pattern& pattern, int parts, int most,
                   double seconds) {
  for (int bytes = 4; bytes <= most; bytes *= 4) {
    if (measure(team, name, pattern, parts, bytes, seconds / 24) > seconds / 60) return;
  }
}

// Bisects for the largest send that returns before its receive is posted, and measures both sides of it.
void measure_eager_limit(const Team& team) {
  int eager = 0;
  int waiting = largest / 4;
  const auto is_eager = [&](int bytes) {
    return std::min(time_of(team, late_receive, bytes, 2), time_of(team, late_receive, bytes, 2)) <
           1.5 * pause_seconds;
  };
  for (int bytes = 1024; waiting - eager > 1; bytes = std::min(2 * bytes, (eager + waiting) / 2))
    (is_eager(bytes) ? eager : waiting) = bytes;
  for (const int bytes : {eager, waiting})
    measure(team, "late_receive", late_receive, 1, bytes, 20 * pause_seconds);
}

// Measures a test of a receive whose message has not been sent.
void measure_poll(const Team& team, double seconds) {
  MPI_Request receive{};
  MPI_Irecv(in.data(), 0, MPI_BYTE, 1 - team.rank, 2, team.ranks, &receive);
  int is_done = 0;
  measure(
      team, "poll", [&](const Team&, int) { MPI_Test(&receive, &is_done, MPI_STATUS_IGNORE); }, 1, 0,
      seconds);
  MPI_Send(out.data(), 0, MPI_BYTE, 1 - team.rank, 2, team.ranks);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

void measure_pair(const Team& team, double seconds) {
  measure_sizes(team, "pingpong", pingpong, 2, largest, seconds / 2);
  measure_sizes(
      team, "bibandwidth", [](const Team& all, int bytes) { stream(all, bytes, true); }, window, largest / 4,
      seconds / 2);
  measure_eager_limit(team);
  measure_poll(team, seconds / 30);
  for (const int bytes : {largest / 32, largest / 16, largest / 8})
    measure(team, "late_exchange", late_exchange, 1, bytes, seconds / 30);
}

void measure_streams(const Team& team, double seconds) {
  measure_sizes(
      team, "bandwidth", [](const Team& all, int bytes) { stream(all, bytes, false); }, window, largest / 4,
      seconds);
}

void measure_collectives(const Team& members, double seconds) {
  Team team = members;
  team.takes_mean = true;
  const auto block = static_cast<int>(std::min<std::size_t>(largest / 4, buffer_size / team.size));
  const auto run = [&](const char* name, int most, const Pattern& pattern) {
    measure_sizes(team, name, pattern, 1, most, seconds / 4);
  };
  run("allreduce", largest / 4, [](const Team& all, int bytes) {
    MPI_Allreduce(out.data(), in.data(), bytes / 4, MPI_INT, MPI_MAX, all.ranks);
  });
  run("allgather", block, [](const Team& all, int bytes) {
    MPI_Allgather(out.data(), bytes, MPI_BYTE, in.data(), bytes, MPI_BYTE, all.ranks);
  });
  run("alltoall", block, [](const Team& all, int bytes) {
    MPI_Alltoall(out.data(), bytes, MPI_BYTE, in.data(), bytes, MPI_BYTE, all.ranks);
  });
  team.takes_mean = false;
  run("sendrecv", largest / 4, [](const Team& all, int bytes) {
    MPI_Sendrecv(out.data(), bytes, MPI_BYTE, (all.rank + 1) % all.size, 0, in.data(), bytes, MPI_BYTE,
                 (all.rank + all.size - 1) % all.size, 0, all.ranks, MPI_STATUS_IGNORE);
  });
}

// The node and the slot of each rank of the job.
class Job {
 public:
  Job() {
    MPI_Comm node{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &slot_);
    MPI_Comm_size(node, &per_node);
    MPI_Allreduce(MPI_IN_PLACE, &per_node, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);  // NOLINT(*-int-to-ptr)
    const int leads = slot_ == 0 ? 1 : 0;
    MPI_Allreduce(&leads, &nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Scan(&leads, &node_, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(&node_, 1, MPI_INT, 0, node);
    --node_;
  }

  // Runs `body` on a subset of the ranks. The other ranks sleep meanwhile, so that they take no core and no
  // memory bandwidth.
  void with_team(int team_nodes, int slots, const std::function<void(const Team&)>& body) const {
    Team team{MPI_COMM_NULL, team_nodes, team_nodes * slots, node_ * slots + slot_};
    MPI_Comm_split(MPI_COMM_WORLD, node_ < team_nodes && slot_ < slots ? 0 : MPI_UNDEFINED, team.rank,
                   &team.ranks);
    if (team.ranks != MPI_COMM_NULL) body(team);
    MPI_Request meeting{};
    MPI_Ibarrier(MPI_COMM_WORLD, &meeting);
    for (int has_met = 0; has_met == 0; std::this_thread::sleep_for(std::chrono::milliseconds(5)))
      MPI_Test(&meeting, &has_met, MPI_STATUS_IGNORE);
  }

  bool is_first() const { return node_ == 0 && slot_ == 0; }

  int nodes = 0;
  int per_node = 0;

 private:
  int node_ = 0;
  int slot_ = 0;
};

struct Series {
  int nodes;
  int slots;
  void (*measure)(const Team&, double seconds);
};

std::vector<Series> series_for(const Job& job) {
  std::vector<Series> all;
  if (job.per_node > 1)
    all.insert(all.end(),
               {{1, 2, measure_pair}, {1, 2, measure_streams}, {1, job.per_node, measure_collectives}});
  if (job.per_node > 3) all.push_back({1, job.per_node / 2 * 2, measure_streams});
  if (job.nodes > 1)
    all.insert(
        all.end(),
        {{2, 1, measure_pair}, {2, 1, measure_streams}, {job.nodes, job.per_node, measure_collectives}});
  if (job.nodes > 1 && job.per_node > 1) all.push_back({2, job.per_node, measure_streams});
  if (job.nodes > 3) all.push_back({job.nodes / 2 * 2, job.per_node, measure_streams});
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const double seconds = argc > 1 ? std::atof(argv[1]) : 60;
  const Job job;
  const auto all = series_for(job);
  if (job.is_first())
    std::puts(all.empty() ? "the benchmark needs two ranks or more"
                          : "benchmark,nodes,ranks,bytes,stripe_count,stripe_size,time_s,spread");
  for (const auto& series : all)
    job.with_team(series.nodes, series.slots,
                  [&](const Team& team) { series.measure(team, seconds / static_cast<double>(all.size())); });
  MPI_Finalize();
  return all.empty() ? 2 : 0;
}
