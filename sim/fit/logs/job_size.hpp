// Finds the number of nodes and ranks of a job.
#pragma once

#include "fit/logs/logs.hpp"

namespace forerun::fit::logs {

class LogLines;

// Takes each value from `first` if it is set there, and otherwise from `second`.
JobSize merge_job_sizes(const JobSize& first, const JobSize& second);

// Reads words such as "4nodes", "512ranks" and "ppn24" from a file name in lower case.
JobSize parse_size_from_name(const std::string& name);

// Updates `job` if the current line is a job script's line such as "Nodes = 4".
void read_stated_size(LogLines& lines, JobSize& job);

// Clamps a number from a log to the valid range of a rank count.
int clamp_to_rank_count(double number);

// These functions derive a missing value from the other two, and reject the log if they cannot.
int require_ranks(const JobSize& job, const Location& where);
int require_nodes(const JobSize& job, int ranks, const Location& where);

}  // namespace forerun::fit::logs
