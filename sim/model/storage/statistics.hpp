// The statistics of storage.
#pragma once

#include "result/statistics.hpp"

namespace forerun::model::statistic {

inline constexpr Statistic data_reads{"io.data_reads", Statistic::Unit::count, true, "reads"};
inline constexpr Statistic data_bytes_read{"io.data_bytes_read", Statistic::Unit::bytes, true, "bytes_read"};
inline constexpr Statistic data_writes{"io.data_writes", Statistic::Unit::count, true};
inline constexpr Statistic data_bytes_written{"io.data_bytes_written", Statistic::Unit::bytes, true};
inline constexpr Statistic metadata_calls{"io.metadata_calls", Statistic::Unit::count, true};
// The creates, opens, stats and removes among the metadata calls.
inline constexpr Statistic file_operations{.is_counter = true};
// The written bytes that are still in the nodes' caches when the last rank ends, the further time until they
// are stored, and the time after that until the burst buffer has drained.
inline constexpr Statistic dirty_bytes{"io.dirty_bytes", Statistic::Unit::bytes};
inline constexpr Statistic drain_time{"io.drain_s", Statistic::Unit::seconds, false, "drain_s"};
inline constexpr Statistic buffer_drain_time{"io.buffer_drain_s", Statistic::Unit::seconds, false,
                                             "buffer_drain_s"};
// The usable capacity of the file system, if the platform gives one.
inline constexpr Statistic capacity{"io.capacity_bytes", Statistic::Unit::bytes, false, "capacity"};
// The bytes that reads of datasets asked for.
inline constexpr Statistic bytes_wanted{"loading.bytes_wanted", Statistic::Unit::bytes, true, "bytes_wanted"};
// The bytes that the targets sent. They exclude cache hits, and include whole pages and readahead.
inline constexpr Statistic bytes_fetched{"loading.bytes_fetched", Statistic::Unit::bytes, true,
                                         "bytes_fetched"};
inline constexpr Statistic bytes_staged{"loading.bytes_staged", Statistic::Unit::bytes};
inline constexpr Statistic staging_time{"loading.staging_s", Statistic::Unit::seconds, false, "staging_s"};

inline bool uses_files(const Statistics& values) {
  return values[metadata_calls] + values[data_reads] + values[data_writes] > 0;
}

}  // namespace forerun::model::statistic
