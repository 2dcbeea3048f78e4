// The settings of one IOR test, and the conversion of its results to rows. IO500 runs IOR too.
#pragma once

#include "fit/logs/fields.hpp"
#include "fit/logs/storage_rows.hpp"

namespace forerun::fit::logs {

struct IorTest {
  // Starts from IOR's defaults.
  static IorTest from_command_line(const std::string& command_line);

  // Takes the values that IOR prints under Options or Parameters, or in the columns of its summary.
  void update(const Fields& parameters);

  JobSize job;
  std::string api = "posix";
  std::string file;
  std::optional<bool> is_shared;
  std::optional<Bytes> transfer;
  std::optional<Bytes> block;
  double segments = 1;
  bool is_random = false;
  bool is_collective = false;
  bool reorders_tasks = false;  // Each rank then reads what another node wrote.
  bool is_dry_run = false;
  bool is_cache_use_known = false;
  CacheUse cache;
};

// `write_rate` is the rate at which the same test wrote the data that it reads, if it did.
void add_ior_result(Log& log, const IorTest& test, bool is_write, Bandwidth rate, const Location& where,
                    std::optional<Bandwidth> write_rate = {});

}  // namespace forerun::fit::logs
