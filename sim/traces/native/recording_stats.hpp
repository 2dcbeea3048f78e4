// Sums up what the records of one process say besides their operations.
#pragma once

#include "ops/phases.hpp"
#include "ops/recording_summary.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {

class RecordingStats {
 public:
  RecordingStats(RecordingSummary& totals, Phases& phases, const OperationReader& operations)
      : totals_(totals), phases_(phases), operations_(operations) {}

  // Every record goes through one of these: one without a timing, and one outside or inside the run.
  void define(const Record& record);
  void add_outside(const Record& record);
  void add(const Record& record, Field lane, bool is_ranks_own);

  // The function that a record with a site stands for.
  const std::string& function_of(const Record& record) const { return defined(sites_, record.site).function; }

  // Of the compute before a record.
  int phase_of(const Record& record) const {
    return record.site == 0 ? 0 : defined(sites_, record.site).phase;
  }

 private:
  struct Lane {
    RecordingSummary::Calls* call = nullptr;  // the latest
    std::vector<RecordingSummary::Layer*> layers;
  };

  struct Site {
    std::string function;
    int phase;
  };

  void define_site(const Record& record);
  void define_dataset(const Record& record);
  void add_time(const Record& record);

  RecordingSummary& totals_;
  Phases& phases_;
  const OperationReader& operations_;
  std::map<Field, Site> sites_;
  std::map<Field, Field> mpi_files_;
  std::map<Field, std::pair<std::string, std::string>> datasets_;  // their keys among the totals
  std::map<Field, Lane> lanes_;
};

// The recorder writes such a record after a run of polls that found nothing.
bool is_time_of_failed_polls(const Record& record);

}  // namespace forerun::traces::native
