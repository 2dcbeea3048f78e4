// Chooses the MPI-IO library for a file, and decides how that library carries out a call.
#pragma once

#include <memory>

#include "model/mpiio/plan.hpp"
#include "model/storage/file_system.hpp"

namespace forerun::model {

struct MpiIoSettings {
  std::optional<bool> is_by_stripe;  // If it is empty, the file system's driver decides.
  int per_target;                    // 0 selects the driver's default.
  Bytes buffer;                      // 0 selects the library's default.
  Bandwidth copy_rate;
  Seconds rank_overhead;
  Bandwidth pack_rate;
  std::optional<bool> writes_behind;
  IoHints::Library library = IoHints::Library::unknown;
  IoHints::Library of_mpi = IoHints::Library::unknown;  // that of the MPI library, if the platform names one

  bool is_cray() const { return per_target > 0; }
};

// The choices that determine the file calls of a collective call. Without aggregators, the ranks act alone.
struct Gathering {
  IoHints::Library library = IoHints::Library::unknown;
  int aggregators = 0;
  std::int64_t buffer = 0;  // 0 if the aggregators take whole stripes

  bool operator==(const Gathering&) const = default;
};

// All portions must be sorted by rank.
class Planner {
 public:
  Planner(const MpiIoSettings& settings, FileSystem& file_system)
      : settings_(settings), file_system_(file_system) {}

  IoHints::Library library_for(const File& file, const IoHints& hints) const;

  Gathering decide(std::span<const Portion> portions, const Owners& owners, StripeLayout layout,
                   const IoHints& hints) const;

  // The portions and their `owners` must outlive the plan.
  std::unique_ptr<CollectivePlan> plan(std::span<const Portion> portions, const Owners& owners,
                                       StripeLayout layout, Gathering gathering) const;

 private:
  bool has_stripe_driver(const File& file) const;
  bool is_by_stripe(const Call& call) const;
  std::int64_t buffer_for(const IoHints& hints, std::int64_t by_default) const;
  int count_romio_aggregators(std::span<const Portion> portions, StripeLayout layout,
                              const IoHints& hints) const;
  Gathering decide_as_ompio(std::span<const Portion> portions, const Owners& owners, StripeLayout layout,
                            const IoHints& hints) const;

  const MpiIoSettings& settings_;
  FileSystem& file_system_;
};

}  // namespace forerun::model
