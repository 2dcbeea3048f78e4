// Measures a file system through plain calls, first from one rank and then from all, and prints a measurement
// table. It builds alone: mpicxx -O2 -std=c++17 bench.cpp
//
// Its arguments: about how many seconds it may take, an empty folder, the size of a rank's file, and posix or
// scratch.
#include <sys/stat.h>

#include <random>

#include "../files.hpp"

namespace {

using namespace bench;

constexpr std::int64_t largest = 4 << 20;

class Series {
 public:
  Series(const RankGroup& group, const std::string& folder, std::int64_t size, std::string tier,
         double seconds)
      : group_(group),
        folder_(folder),
        own_(folder + "/own-" + std::to_string(group.rank)),
        size_(size),
        tier_(std::move(tier)),
        sample_seconds_(seconds / 100),
        buffer_(largest) {
    std::generate(buffer_.begin(), buffer_.end(), [&] { return static_cast<char>(random_()); });
  }

  void run() {
    for (const std::int64_t bytes : {largest / 64, largest}) measure("write", bytes, own_, true, sequential);
    fill();
    if (can_be_cold(group_, own_)) {
      for (const std::int64_t bytes : {largest / 1024, largest / 64, largest})
        measure("read", bytes, own_, false, sequential);
      for (const std::int64_t bytes :
           {largest / 1024, largest / 256, largest / 64, largest / 16, largest / 4})
        measure("read_random", bytes, own_, false, at_random);
    }
    if (tier_ == "posix") {
      for (const std::int64_t bytes : {largest / 16384, largest / 64, largest / 4})
        measure("read_cached", bytes, own_, false, cached);
      measure_metadata("");
    }
    unlink(own_.c_str());
    if (tier_ != "posix" || group_.size == 1) return;
    const auto shared = folder_ + "/shared";
    measure("write_shared", largest / 4, shared, true, in_own_part);
    measure("write_strided", 47008, shared, true, strided);
    if (group_.rank == 0) unlink(shared.c_str());
    measure_metadata("_shared");
  }

 private:
  enum Order : std::uint8_t { sequential, at_random, cached, in_own_part, strided };

  std::int64_t place_of(Order order, std::int64_t call) const {
    return order == strided ? call * group_.size + group_.rank : order == at_random ? slots_[call] : call;
  }

  double time_of(const std::string& path, bool writes, std::int64_t bytes, Order order, std::int64_t calls) {
    slots_.resize(order == at_random ? size_ / bytes : 0);
    std::iota(slots_.begin(), slots_.end(), 0);
    std::shuffle(slots_.begin(), slots_.end(), random_);
    if (!writes && order != cached) evict(path);
    const int file = check(open(path.c_str(), O_RDWR | O_CREAT, 0600), path);
    const auto all_calls = [&] {
      for (std::int64_t call = 0; call < calls; ++call) {
        const auto offset = place_of(order, call) * bytes + (order == in_own_part ? size_ * group_.rank : 0);
        if ((writes ? pwrite(file, buffer_.data(), bytes, offset)
                    : pread(file, buffer_.data(), bytes, offset)) != bytes)
          check(-1, path);
      }
      if (writes) check(fsync(file), path);
    };
    if (order == cached) all_calls();
    const double time = group_.time(all_calls);
    close(file);
    return time / static_cast<double>(calls);
  }

  // Random reads touch only a small part of the file, so that they do not hit pages that earlier reads have
  // cached.
  void measure(const std::string& name, std::int64_t bytes, const std::string& path, bool writes,
               Order order) {
    const auto limit = std::max<std::int64_t>(
        1, std::min<std::int64_t>(size_ / bytes / (order == at_random ? 8 : 1), 1 << 16));
    std::int64_t calls = 1;
    for (int round = 0; round < 2; ++round) {
      const double wanted =
          sample_seconds_ / time_of(path, writes, bytes, order, calls) / (round == 0 ? 8 : 1);
      calls = std::clamp<std::int64_t>(std::llround(wanted), std::min<std::int64_t>(4, limit), limit);
    }
    report(group_, tier_ + "." + name, bytes, [&] { return time_of(path, writes, bytes, order, calls); });
  }

  // Writes as much of the file as a fifth of the time allows.
  void fill() {
    const double each = time_of(own_, true, largest, sequential, 2);
    size_ = largest * std::clamp<std::int64_t>(std::llround(20 * sample_seconds_ / each), 2, size_ / largest);
    time_of(own_, true, largest, sequential, size_ / largest);
  }

  void measure_metadata(const std::string& suffix) {
    const auto directory = folder_ + "/names" + (suffix.empty() ? std::to_string(group_.rank) : "");
    mkdir(directory.c_str(), 0700);
    const std::vector<std::function<int(const char*)>> calls{
        [](const char* path) { return close(check(creat(path, 0600), path)); },
        [](const char* path) {
          struct statx status {};
          return statx(AT_FDCWD, path, AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status);
        },
        unlink};
    int count = 8;
    const auto round = [&] {
      std::vector<double> times;
      times.reserve(calls.size());
      for (const auto& call : calls) {
        times.push_back(group_.time([&] {
          for (int i = 0; i < count; ++i)
            check(call((directory + "/" + std::to_string(i * group_.size + group_.rank)).c_str()), directory);
        }) / count);
      }
      return times;
    };
    count = static_cast<int>(std::clamp(sample_seconds_ / round().front(), 8.0, 2000.0));
    const std::vector<std::vector<double>> rounds{round(), round(), round()};
    std::size_t kind = 0;
    for (const std::string name : {"posix.create", "posix.stat", "posix.remove"}) {
      std::size_t sample = 0;
      report(group_, name + suffix, 0, [&] { return rounds[sample++][kind]; });
      ++kind;
    }
    rmdir(directory.c_str());
  }

  const RankGroup& group_;
  std::string folder_;
  std::string own_;
  std::int64_t size_;
  std::string tier_;
  double sample_seconds_;
  std::mt19937_64 random_{1};
  std::vector<char> buffer_;
  std::vector<std::int64_t> slots_;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 5) fail("usage: bench SECONDS FOLDER BYTES posix|scratch");
  const auto all = RankGroup::of_all();
  const std::string tier = argv[4];
  const auto size = std::max<std::int64_t>(std::atoll(argv[3]), 2 * largest);
  const bool runs_together = all.size > 1 && tier == "posix";
  const double seconds = std::atof(argv[1]) / (runs_together ? 2 : 1);
  if (all.rank == 0) {
    require_free_space(argv[2], static_cast<double>(size) * (runs_together ? all.size : 1));
    print_header();
    Series(RankGroup(), argv[2], size, tier, seconds).run();
  }
  all.barrier();
  if (runs_together) Series(all, argv[2], size, tier, seconds).run();
  MPI_Finalize();
  return 0;
}
