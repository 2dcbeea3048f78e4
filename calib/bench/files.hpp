// The code that the file benchmarks share: their ranks, the clock, cache eviction, and the output table.
#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace bench {

[[noreturn]] inline void fail(const std::string& cause) {
  std::fprintf(stderr, "%s\n", cause.c_str());
  std::_Exit(2);
}

template <class Result>
Result check(Result result, const std::string& what) {
  if (result < 0) fail(what + ": " + std::strerror(errno));
  return result;
}

// The ranks that measure together: either this rank alone, or all ranks.
struct RankGroup {
  MPI_Comm ranks = MPI_COMM_SELF;
  int rank = 0;
  int size = 1;
  int nodes = 1;

  static RankGroup of_all() {
    RankGroup group{MPI_COMM_WORLD};
    MPI_Comm_rank(group.ranks, &group.rank);
    MPI_Comm_size(group.ranks, &group.size);
    MPI_Comm node{};
    MPI_Comm_split_type(group.ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int slot = 0;
    MPI_Comm_rank(node, &slot);
    const int leads = slot == 0 ? 1 : 0;
    MPI_Allreduce(&leads, &group.nodes, 1, MPI_INT, MPI_SUM, group.ranks);
    return group;
  }

  double max_over_ranks(double own) const {
    double all = 0;
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_MAX, ranks);
    return all;
  }

  // Waiting ranks sleep, so that they take no core from the file system's client.
  void barrier() const {
    MPI_Request request{};
    MPI_Ibarrier(ranks, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) usleep(200);
  }

  // Returns the time until the last rank is done.
  double time(const std::function<void()>& body) const {
    barrier();
    const double start = MPI_Wtime();
    body();
    const double own = MPI_Wtime() - start;
    barrier();
    return max_over_ranks(own);
  }
};

inline void require_free_space(const std::string& folder, double bytes) {
  struct statvfs space {};
  check(statvfs(folder.c_str(), &space), folder);
  const double free = static_cast<double>(space.f_bavail) * static_cast<double>(space.f_frsize);
  if (free < 1.1 * bytes)
    fail("the benchmark needs " + std::to_string(std::llround(1.1 * bytes / 1e6)) + " MB, and " +
         std::to_string(std::llround(free / 1e6)) + " MB are free; a smaller --size needs less");
}

// Drops a file from this node's page cache, and returns whether that worked. It fails on a file system that
// lives in memory.
inline bool evict(const std::string& path) {
  const int file = check(open(path.c_str(), O_RDONLY), path);
  fdatasync(file);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  const auto length = static_cast<std::size_t>(std::min<off_t>(lseek(file, 0, SEEK_END), 16 << 20));
  std::vector<unsigned char> is_held(length / sysconf(_SC_PAGESIZE) + 1);
  if (void* start = mmap(nullptr, length, PROT_READ, MAP_SHARED, file, 0); start != MAP_FAILED) {
    mincore(start, length, is_held.data());
    munmap(start, length);
  }
  close(file);
  return 2 * static_cast<std::size_t>(std::count_if(is_held.begin(), is_held.end(),
                                                    [](unsigned char page) { return (page & 1U) != 0; })) <
         is_held.size();
}

inline bool can_be_cold(const RankGroup& group, const std::string& path) {
  const bool stays = group.max_over_ranks(evict(path) ? 0 : 1) > 0;
  if (stays && group.rank == 0)
    std::puts("Skipped the cold reads: this file system keeps a file in memory when it is told to drop it.");
  return !stays;
}

inline void print_header() {
  std::puts("benchmark,nodes,ranks,bytes,stripe_count,stripe_size,time_s,spread,settings");
}

// Prints the median of three samples. `bytes` is 0 where it does not apply.
inline void report(const RankGroup& group, const std::string& name, std::int64_t bytes,
                   const std::function<double()>& sample, const std::string& settings = "") {
  std::vector<double> times{sample(), sample(), sample()};
  std::sort(times.begin(), times.end());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / 3;
  const double squares = std::accumulate(times.begin(), times.end(), 0.0, [&](double sum, double time) {
    return sum + (time - mean) * (time - mean);
  });
  if (group.rank != 0) return;
  std::printf("%s,%d,%d,%s,,,%.6g,%.3f,\"%s\"\n", name.c_str(), group.nodes, group.size,
              bytes > 0 ? std::to_string(bytes).c_str() : "", times[1], std::sqrt(squares / 2) / mean,
              settings.c_str());
  std::fflush(stdout);
}

}  // namespace bench
