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
struct RankGroup {
  MPI_Comm ranks = MPI_COMM_NULL;
  int nodes = 0;
  int size = 0;
  int rank = 0;
  bool takes_mean = false;
};

using Pattern = std::function<void(const RankGroup&, int bytes)>;

void busy_wait() {
  for (const double end = MPI_Wtime() + pause_seconds; MPI_Wtime() < end;) continue;
}

void pingpong(const RankGroup& group, int bytes) {
  if (group.rank == 0) MPI_Send(out.data(), bytes, MPI_BYTE, 1, 0, group.ranks);
  MPI_Recv(in.data(), bytes, MPI_BYTE, 1 - group.rank, 0, group.ranks, MPI_STATUS_IGNORE);
  if (group.rank == 1) MPI_Send(out.data(), bytes, MPI_BYTE, 0, 0, group.ranks);
}

void late_receive(const RankGroup& group, int bytes) {
  if (group.rank == 0) MPI_Send(out.data(), bytes, MPI_BYTE, 1, 0, group.ranks);
  busy_wait();
  if (group.rank == 0) MPI_Send(out.data(), 0, MPI_BYTE, 1, 1, group.ranks);
  if (group.rank == 1) MPI_Recv(in.data(), bytes, MPI_BYTE, 0, 0, group.ranks, MPI_STATUS_IGNORE);
  if (group.rank == 1) MPI_Recv(in.data(), 0, MPI_BYTE, 0, 1, group.ranks, MPI_STATUS_IGNORE);
}

void late_exchange(const RankGroup& group, int bytes) {
  MPI_Request receive{};
  MPI_Barrier(group.ranks);
  if (group.rank == 1) MPI_Probe(0, 0, group.ranks, MPI_STATUS_IGNORE);
  MPI_Irecv(in.data(), bytes, MPI_BYTE, 1 - group.rank, 0, group.ranks, &receive);
  MPI_Send(out.data(), bytes, MPI_BYTE, 1 - group.rank, 0, group.ranks);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

void stream(const RankGroup& group, int bytes, bool goes_both_ways) {
  const int half = group.size / 2;
  const int partner = (group.rank + half) % group.size;
  const bool is_first = group.rank < half;
  std::vector<MPI_Request> requests;
  for (int i = 0; i < window && (goes_both_ways || !is_first); ++i)
    MPI_Irecv(&in[std::size_t{1} * i * bytes], bytes, MPI_BYTE, partner, 0, group.ranks,
              &requests.emplace_back());
  for (int i = 0; i < window && (goes_both_ways || is_first); ++i)
    MPI_Isend(out.data(), bytes, MPI_BYTE, partner, 0, group.ranks, &requests.emplace_back());
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  if (!goes_both_ways && is_first)
    MPI_Recv(in.data(), 4, MPI_BYTE, partner, 1, group.ranks, MPI_STATUS_IGNORE);
  if (!goes_both_ways && !is_first) MPI_Send(out.data(), 4, MPI_BYTE, partner, 1, group.ranks);
}

// Returns the time of one call: the mean over the ranks for a collective, and otherwise the maximum.
double time_of(const RankGroup& group, const Pattern& pattern, int bytes, int calls) {
  MPI_Barrier(group.ranks);
  const double start = MPI_Wtime();
  for (int call = 0; call < calls; ++call) pattern(group, bytes);
  const double own = MPI_Wtime() - start;
  double all = 0;
  MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, group.takes_mean ? MPI_SUM : MPI_MAX, group.ranks);
  return all / (group.takes_mean ? group.size : 1) / calls;
}

// Prints the median of five samples, which together take about `seconds`. Returns the time of one call.
double measure(const RankGroup& group, const char* name, const Pattern& pattern, int parts, int bytes,
               double seconds) {
  constexpr int samples = 5;
  const double first = time_of(group, pattern, bytes, 1);
  const double once = first < seconds / samples ? time_of(group, pattern, bytes, 2) : first;
  std::vector<double> times(samples);
  for (double& time : times)
    time = time_of(group, pattern, bytes, static_cast<int>(std::clamp(seconds / samples / once, 2.0, 1e4))) /
           parts;
  std::sort(times.begin(), times.end());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / samples;
  const double squares = std::accumulate(times.begin(), times.end(), 0.0, [&](double sum, double time) {
    return sum + (time - mean) * (time - mean);
  });
  if (group.rank == 0) {
    std::printf("mpi.%s,%d,%d,%d,,,%.6g,%.3f\n", name, group.nodes, group.size, bytes, times[samples / 2],
                std::sqrt(squares / (samples - 1)) / mean);
    std::fflush(stdout);
  }
  return times[samples / 2] * parts;
}

// Sizes grow fourfold, until one call would take more than a share of the time.
void measure_sizes(const RankGroup& group, const char* name, const Pattern& pattern, int parts, int limit,
                   double seconds) {
  for (int bytes = 4; bytes <= limit; bytes *= 4) {
    if (measure(group, name, pattern, parts, bytes, seconds / 24) > seconds / 60) return;
  }
}

// Bisects for the largest send that returns before its receive is posted, and measures both sides of it.
void measure_eager_limit(const RankGroup& group) {
  int eager = 0;
  int waiting = largest / 4;
  const auto is_eager = [&](int bytes) {
    return std::min(time_of(group, late_receive, bytes, 2), time_of(group, late_receive, bytes, 2)) <
           1.5 * pause_seconds;
  };
  for (int bytes = 1024; waiting - eager > 1; bytes = std::min(2 * bytes, (eager + waiting) / 2))
    (is_eager(bytes) ? eager : waiting) = bytes;
  for (const int bytes : {eager, waiting})
    measure(group, "late_receive", late_receive, 1, bytes, 20 * pause_seconds);
}

// Measures a test of a receive whose message has not been sent.
void measure_poll(const RankGroup& group, double seconds) {
  MPI_Request receive{};
  MPI_Irecv(in.data(), 0, MPI_BYTE, 1 - group.rank, 2, group.ranks, &receive);
  int is_done = 0;
  measure(
      group, "poll", [&](const RankGroup&, int) { MPI_Test(&receive, &is_done, MPI_STATUS_IGNORE); }, 1, 0,
      seconds);
  MPI_Send(out.data(), 0, MPI_BYTE, 1 - group.rank, 2, group.ranks);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

void measure_pair(const RankGroup& group, double seconds) {
  measure_sizes(group, "pingpong", pingpong, 2, largest, seconds / 2);
  measure_sizes(
      group, "bibandwidth", [](const RankGroup& all, int bytes) { stream(all, bytes, true); }, window,
      largest / 4, seconds / 2);
  measure_eager_limit(group);
  measure_poll(group, seconds / 30);
  for (const int bytes : {largest / 32, largest / 16, largest / 8})
    measure(group, "late_exchange", late_exchange, 1, bytes, seconds / 30);
}

void measure_streams(const RankGroup& group, double seconds) {
  measure_sizes(
      group, "bandwidth", [](const RankGroup& all, int bytes) { stream(all, bytes, false); }, window,
      largest / 4, seconds);
}

void measure_collectives(const RankGroup& members, double seconds) {
  RankGroup group = members;
  group.takes_mean = true;
  const auto block = static_cast<int>(std::min<std::size_t>(largest / 4, buffer_size / group.size));
  const auto run = [&](const char* name, int limit, const Pattern& pattern) {
    measure_sizes(group, name, pattern, 1, limit, seconds / 4);
  };
  run("allreduce", largest / 4, [](const RankGroup& all, int bytes) {
    MPI_Allreduce(out.data(), in.data(), bytes / 4, MPI_INT, MPI_MAX, all.ranks);
  });
  run("allgather", block, [](const RankGroup& all, int bytes) {
    MPI_Allgather(out.data(), bytes, MPI_BYTE, in.data(), bytes, MPI_BYTE, all.ranks);
  });
  run("alltoall", block, [](const RankGroup& all, int bytes) {
    MPI_Alltoall(out.data(), bytes, MPI_BYTE, in.data(), bytes, MPI_BYTE, all.ranks);
  });
  group.takes_mean = false;
  run("sendrecv", largest / 4, [](const RankGroup& all, int bytes) {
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
  void with_group(int group_nodes, int slots, const std::function<void(const RankGroup&)>& body) const {
    RankGroup group{MPI_COMM_NULL, group_nodes, group_nodes * slots, node_ * slots + slot_};
    MPI_Comm_split(MPI_COMM_WORLD, node_ < group_nodes && slot_ < slots ? 0 : MPI_UNDEFINED, group.rank,
                   &group.ranks);
    if (group.ranks != MPI_COMM_NULL) body(group);
    MPI_Request request{};
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; is_done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(5)))
      MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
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
  void (*measure)(const RankGroup&, double seconds);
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
    job.with_group(series.nodes, series.slots, [&](const RankGroup& group) {
      series.measure(group, seconds / static_cast<double>(all.size()));
    });
  MPI_Finalize();
  return all.empty() ? 2 : 0;
}
