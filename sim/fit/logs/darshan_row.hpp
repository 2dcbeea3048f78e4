// Takes a Darshan log as a measurement. Its time is the part of the run that does not replay as compute, and
// it is predicted by replaying the log.
#pragma once

#include <filesystem>

#include "fit/logs/job_size.hpp"
#include "result/measurement.hpp"

namespace forerun::fit::logs {

// Returns nothing if the file is not a Darshan log.
std::optional<Measurement> read_darshan_row(const std::filesystem::path& file, const JobSize& job_options,
                                            const Location& named_at);

}  // namespace forerun::fit::logs
