// A helper for the readers of GPU bandwidth tests.
#pragma once

#include "fit/logs/log.hpp"

namespace forerun::fit::logs {

// Adds the time of one transfer within a node. A cell without a rate, such as that from a GPU to itself,
// gives no row.
inline void add_gpu_row(Log& log, const Location& where, const std::string& benchmark, Bytes bytes,
                        Bandwidth rate, int gpus = 1, std::optional<double> spread = {}) {
  if (rate <= Bandwidth() || bytes <= Bytes()) return;
  log.rows.push_back({.benchmark = benchmark,
                      .nodes = 1,
                      .ranks = gpus,
                      .bytes = bytes,
                      .time = bytes / rate,
                      .spread = spread,
                      .where = where});
}

}  // namespace forerun::fit::logs
