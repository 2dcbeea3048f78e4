// The code that the MPI mini-apps share. No mini-app keeps state in a global, so that SMPI can run them all
// in one process.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace miniapp {

using Values = std::vector<double>;

// One rank's run, from MPI_Init to MPI_Finalize. Options are given as NAME=NUMBER.
class Run {
 public:
  Run(int argc, char** argv, std::map<std::string, int> defaults) : options_(std::move(defaults)) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int at = 1; at < argc; ++at) {
      const std::string word = argv[at];
      const auto option = options_.find(word.substr(0, word.find('=')));
      require(option != options_.end() && std::sscanf(argv[at], "%*[^=]=%d", &option->second) == 1 &&
                  option->second > 0,
              word + " is not an option with a positive number");
    }
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { MPI_Finalize(); }

  int option(const std::string& name) const { return options_.at(name); }

  void require(bool holds, const std::string& complaint) const {
    if (holds) return;
    if (rank == 0) std::fprintf(stderr, "error: %s\n", complaint.c_str());
    MPI_Abort(MPI_COMM_WORLD, 2);
  }

  void report(const char* name, double value) const {
    if (rank == 0) std::printf("%s %.9g\n", name, value);
  }

  int rank = 0;
  int ranks = 0;

 private:
  std::map<std::string, int> options_;
};

// The ranks as MPI_Dims_create lays them out, the last axis varying fastest.
template <int Axes>
struct Grid {
  explicit Grid(const Run& run) : rank(run.rank) {
    MPI_Dims_create(run.ranks, Axes, extents.data());
    for (int axis = Axes - 1, stride = 1; axis >= 0; stride *= extents[axis--]) {
      strides[axis] = stride;
      place[axis] = rank / stride % extents[axis];
    }
  }

  int open_neighbour(int axis, int step) const {
    const int there = place[axis] + step;
    return there < 0 || there >= extents[axis] ? MPI_PROC_NULL : rank + step * strides[axis];
  }

  int periodic_neighbour(int axis, int step) const {
    return rank + ((place[axis] + step + extents[axis]) % extents[axis] - place[axis]) * strides[axis];
  }

  int rank;
  std::array<int, Axes> extents{};
  std::array<int, Axes> strides{};
  std::array<int, Axes> place{};
};

// Tells a profiling layer how much arithmetic was just done. MPI itself ignores the call.
inline void count_flops(double flops) {
  MPI_Pcontrol(2, flops);
}

inline int count_of(const Values& values) {
  return static_cast<int>(values.size());
}

inline double sum_over_ranks(double value) {
  double sum = 0;
  MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

inline void send(const Values& values, int to, int tag = 0) {
  MPI_Send(values.data(), count_of(values), MPI_DOUBLE, to, tag, MPI_COMM_WORLD);
}

inline MPI_Status receive(Values& values, int from, int tag = 0) {
  MPI_Status status;
  MPI_Recv(values.data(), count_of(values), MPI_DOUBLE, from, tag, MPI_COMM_WORLD, &status);
  return status;
}

inline Values send_and_receive(const Values& values, int to, int from) {
  Values received(values.size());
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(received.data(), count_of(values), MPI_DOUBLE, from, 0, MPI_COMM_WORLD, requests.data());
  MPI_Isend(values.data(), count_of(values), MPI_DOUBLE, to, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  return received;
}

// Writes every rank's values, side by side in one file.
inline void write_shared(const Run& run, const std::string& path, const Values& values) {
  MPI_File file{};
  run.require(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                            &file) == MPI_SUCCESS,
              "cannot write " + path);
  MPI_File_write_at(file, MPI_Offset{8} * run.rank * count_of(values), values.data(), count_of(values),
                    MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

}  // namespace miniapp
