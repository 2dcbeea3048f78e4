#include <fmt/core.h>

#include "support/convert.hpp"

namespace forerun::test {
namespace {

// Returns a job that writes 1,000 blocks of 4 KiB in a second.
std::string job(const std::string& options, const std::string& members = {}) {
  return fmt::format(
      R"({{ "jobname": "j", "groupid": 0, {} "job options": {{ "rw": "write" {} }}, "write": )"
      R"({{ "io_bytes": 4096000, "bw_bytes": 4096000, "total_ios": 1000, "runtime": 1000 }} }})",
      members, options);
}

std::string report(const std::string& jobs, const std::string& members = R"("jobs")") {
  return fmt::format("{{ \"fio version\": \"fio-3.36\", {}: [{}] }}\n", members, jobs);
}

TEST_CASE("fio's buffered, synced and direct runs have different settings") {
  const std::string row = "posix.write,1,1,4096,,,0.001,";
  CHECK(rows_of(report(job(""))).out == row + ",workload.params.syncs=0 workload.params.repeats=1000\n");
  CHECK(rows_of(report(job(R"(, "end_fsync": "1")"))).out == row + "\n");
  CHECK(rows_of(report(job(R"(, "fdatasync": "8")"))).out == row + ",workload.params.repeats=8\n");
  CHECK(rows_of(report(job(R"(, "buffered": "0")"))).out == row + ",workload.files.data.cache=direct\n");
}

TEST_CASE("fio's jobs are counted however they are reported") {
  const auto clone = job(R"(, "numjobs": "2")");
  CHECK(rows_of(report(clone + "," + clone)).out == has("posix.write,1,2,4096,,,0.001,"));
  CHECK(rows_of(report(clone)).out == has("posix.write,1,2,4096,,,0.002,"));
  CHECK(rows_of(report(job(R"(, "runtime": "1")", R"("job_runtime": 2998,)"))).out ==
        has("posix.write,1,3,4096,,,0.003,"));
}

TEST_CASE("fio's servers are nodes, and their sum is not a further job") {
  const auto output = rows_of(report(
      job("", R"("hostname": "a",)") + "," + job("", R"("hostname": "b",)") +
          R"(, { "jobname": "All clients" })",
      R"("global options": [{ "hostname": "a", "direct": "1" }, { "hostname": "b", "direct": "1" }], "client_stats")"));
  CHECK(output.out == "posix.write,2,2,4096,,,0.001,,workload.files.data.cache=direct\n");
}

TEST_CASE("fio's jobs that do not measure the storage are left out with the reason") {
  check_refused(rows_of(report(job(R"(, "rate_iops": "1000")"))), {"rate_iops"});
  check_refused(rows_of(report(job(R"(, "ioengine": "null")"))), {"engine null"});
  check_refused(rows_of(report(job(R"(, "bssplit": "2k/50:6k/50")"))), {"several block sizes"});
  check_refused(rows_of(report(job("", R"("error": 28,)"))), {"ended with an error"});
  check_refused(rows_of(report(job("") + "," + job(R"(, "direct": "1")"))), {"not alike"});
  check_refused(rows_of("3;fio-3.36;j;0;0;4000\n"), {"terse"});
  const auto text = [](const std::string& rw, const std::string& latency) {
    return rows_of("j: (g=0): rw=" + rw +
                   ", bs=(R) 4096B-4096B, ioengine=psync, iodepth=1\nj: (groupid=0, jobs=1): err= 0\n" +
                   "     lat (usec): min=1, max=2000, avg=" + latency + ", stdev=1\n" +
                   "Run status group 0 (all jobs):\n   READ: bw=4000KiB/s (4096kB/s), 4000KiB/s-4000KiB/s\n");
  };
  CHECK(text("read", "990.0").out == "posix.read,1,1,4096,,,0.001,\n");
  check_refused(text("read", "200.0"), {"thinktime"});
  check_refused(text("misread", "990.0"), {"rw=misread"});
}

TEST_CASE("fio's mix with a share of 100 percent is a plain pattern, and a partly random one is left out") {
  const std::string one_way = R"(, "readwrite": "randrw", "rwmixread": "0")";
  CHECK(rows_of(report(job(one_way))).out == has("posix.write_random,1,1,4096,,,0.001,"));
  check_refused(rows_of(report(job(one_way + R"(, "percentage_random": "85")"))), {"random and sequential"});
}

TEST_CASE("a damaged report of fio is refused for its damage") {
  check_refused(
      rows_of("j: (g=0): rw=read, bs=(R) 4096B-4096B, ioengine=psync, iodepth=1\n...\n"
              "Run status group 0 (all jobs):\n   READ: bw=4000KiB/s (4096kB/s), 4000KiB/s-4000KiB/s\n"),
      {"counts the jobs"});
  check_refused(rows_of(">{\n  \"fio version\": \"fio-3.36\"\n}\n"), {"opening brace"});
}

TEST_CASE("fio's interim reports are not repeats") {
  const auto at = [](int milliseconds) {
    return report(job(""), fmt::format(R"("timestamp_ms": {}, "jobs")", milliseconds));
  };
  const auto output = rows_of(at(5000) + at(5500) + at(9000));
  CHECK(output.err == has("job.out:1: left out 1 row: a later report"));
  CHECK(output.err == has("with 2 rows"));
}

TEST_CASE("fio 2 counts KiB, in its text and in its JSON") {
  CHECK(rows_of("j: (g=0): rw=randread, bs=4K-4K/8K-8K/8K-8K, ioengine=libaio, iodepth=2\n"
                "j: (groupid=0, jobs=1): err= 0: pid=1\nRun status group 0 (all jobs):\n"
                "   READ: io=1024.0MB, aggrb=8000KB/s, minb=8000KB/s, maxb=8000KB/s\n")
            .out == "posix.read_random,1,2,4096,,,0.001,\n");
  CHECK(
      rows_of(
          report(
              R"({ "job options": { "rw": "read", "bs": "4k" }, "read": { "io_bytes": 4000, "bw": 4000, "total_ios": 1000 } })"))
          .out == "posix.read,1,1,4096,,,0.001,\n");
}

TEST_CASE("fio's text output uses a command line above it, and the more accurate of its two rates") {
  const auto output = rows_of(
      "$ fio --name=j --rw=read --direct=1\nj: (g=0): rw=read, bs=(R) 4096B-4096B, ioengine=psync, "
      "iodepth=1\nj: (groupid=0, jobs=1): err= 0\n"
      "Run status group 0 (all jobs):\n   READ: bw=11.0MiB/s (12.6MB/s), 11.0MiB/s-11.0MiB/s\n");
  CHECK(output.out == "posix.read,1,1,4096,,,0.000325079,,workload.files.data.cache=direct\n");
}

}  // namespace
}  // namespace forerun::test
