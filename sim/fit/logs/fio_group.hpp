// A group of fio jobs that ran together, and its conversion to a row.
#pragma once

#include "fit/logs/fields.hpp"
#include "fit/logs/storage_rows.hpp"

namespace forerun::fit::logs {

// The access pattern of a job. Jobs with equal patterns can form one row.
struct FioPattern {
  std::string rw;  // fio's name for the pattern, such as "randread"
  Bytes block;
  std::string engine;
  int depth = 1;

  bool operator==(const FioPattern&) const = default;
};

struct FioGroup {
  std::optional<FioPattern> pattern;
  std::string reason_to_omit;
  double jobs = 0;
  int nodes = 1;
  bool is_cached = false;
  CacheUse cache;

  // Notes the pattern of one more job of the group.
  void add(const FioPattern& job);
};

CacheUse fio_cache_use(const Fields& options);

// Each request in flight counts as a rank. `rate` is that of the whole group.
void add_fio_group(Log& log, const FioGroup& group, Bandwidth rate, const Location& where);

constexpr std::string_view unlike_jobs = "the jobs of a group are not alike, and they ran at the same time";
constexpr std::string_view mixed_sizes = "the job mixes several block sizes";
constexpr std::string_view failed_job = "the job ended with an error";

// Returns the lines on which the reports start.
std::vector<std::uint32_t> read_fio_json(Log& log);

}  // namespace forerun::fit::logs
