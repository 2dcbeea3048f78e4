#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/random.hpp"
#include "study/run/store.hpp"
#include "support/study.hpp"

namespace forerun::test {
namespace {

namespace fs = std::filesystem;

// A finished sweep of 24 designs, which take long enough for a rerun to be interrupted.
class FinishedSweep : public StudyBox {
 public:
  FinishedSweep() {
    write("busy.yaml",
          steps(4, "{ repeat: 2000, steps: [compute: { time: n, jitter: 0.1 }, allreduce: { bytes: 1 kB }] }",
                "params: { n: 1 }"));
    REQUIRE(sweep("title: $(touch made) `touch made` it's\nworkload: busy.yaml\nsweep: { workload.params.n: "
                  "{ from: 1, to: 24, step: 1 } }")
                .status == 0);
  }

  void check_same(const fs::path& folder) const {
    CHECK(file(folder / "runs.csv") == file("out/runs.csv"));
    CHECK(file(folder / "report.html") == file("out/report.html"));
  }

  std::map<fs::path, fs::file_time_type> finished(const fs::path& folder) const {
    std::map<fs::path, fs::file_time_type> files;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(path() / folder / "predictions", missing)) {
      if (entry.path().extension() == ".json") files[entry.path()] = entry.last_write_time();
    }
    return files;
  }

  void check_resumes(const std::string& folder) const {
    const auto before = finished(folder);
    const auto rerun = forerun("sweep s.yaml -o " + folder);
    CHECK(rerun.err == has(fmt::format("Ran {} simulation", 24 - before.size())));
    const auto after = finished(folder);
    CHECK(std::ranges::includes(after, before));
    check_same(folder);
  }
};

TEST_CASE("after kill -9 a rerun gives the same rows, and repeats no finished design") {
  const FinishedSweep box;
  Random random(3);
  int interrupted = 0;
  for (int round = 0; round < 5; ++round) {
    const auto folder = fmt::format("killed{}", round);
    box.shell(
        fmt::format("forerun sweep s.yaml -o {0} -j2 & until (( $(ls {0}/predictions | wc -l) > {1} )) || ! "
                    "kill -0 $!; do sleep 0.002; done; "
                    "sleep {2:.4f}; kill -9 $!; wait",
                    folder, random.below(16), random.uniform() / 100));
    interrupted += fs::exists(box.path() / folder / "runs.csv") ? 0 : 1;
    box.check_resumes(folder);
  }
  CHECK(interrupted > 0);
}

TEST_CASE("a full disk stops a sweep with the cause, and a rerun goes on from there") {
  if (skips_without_root()) return;
  const FinishedSweep box;
  for (const int pages : {10, 24, 30}) {  // The disk fills at a prediction, runs.csv or report.html.
    const auto folder = fmt::format("full{}", pages);
    const auto output = box.shell(
        fmt::format("mkdir -p disk && unshare -m sh -c 'mount -t tmpfs -o nr_blocks={} tmpfs disk && "
                    "forerun sweep s.yaml -o disk; status=$?; cp -a disk {}; exit $status'",
                    pages, folder));
    check_refused(output, {"cannot write disk/", "No space left on device"});
    CHECK(box.finished(folder).size() == std::min(pages, 24));
    CHECK_FALSE(fs::exists(box.path() / folder / "report.html"));
    box.check_resumes(folder);
  }
}

TEST_CASE("a damaged stored prediction is simulated again") {
  const FinishedSweep box;
  const auto expected = box.file("out/runs.csv");
  fs::resize_file(box.finished("out").begin()->first, 100);
  CHECK(box.forerun("sweep s.yaml -o out").err == has("Ran 1 simulation,"));
  CHECK(box.file("out/runs.csv") == expected);
}

TEST_CASE("an edited input is never answered from old results, and a new price or comment costs no run") {
  const StudyBox box;
  box.write("base.yaml", box.file("p.yaml"));
  box.write("p.yaml", "extends: base.yaml");
  box.write("trace.txt", "0 init\n0 compute 4e9\n0 finalize\n");
  const std::string study = "sweep: { workload: [solve.yaml, trace.txt] }\n";
  check_numbers(box.sweep(study), "time_s", {12, 4});

  box.write("solve.yaml", "# a remark\n" + box.file("solve.yaml"));
  CHECK(box.sweep(study + "cost: 5").err == has("Ran 0 simulations"));

  const auto stamp = fs::last_write_time(box.path() / "trace.txt");
  box.write("trace.txt", "0 init\n0 compute 6e9\n0 finalize\n");
  fs::last_write_time(box.path() / "trace.txt", stamp);
  const auto retraced = box.sweep(study);
  CHECK(retraced.err == has("Ran 1 simulation,"));
  check_numbers(retraced, "time_s", {12, 6});

  box.shell("sed -i 's/1 GFLOP/2 GFLOP/' base.yaml");
  check_numbers(box.sweep(study), "time_s", {6, 3});
  CHECK(box.sweep(study, "--exact").err == has("Ran 2 simulations"));
  CHECK(box.sweep(study, "--seed 2").err == has("Ran 2 simulations"));
}

TEST_CASE("a design that fails or passes a limit is a row with a reason, and the rest go on" *
          caps_memory()) {
  const StudyBox box;
  box.write("stuck.yaml", steps(2, "recv: { from: 1 - rank }"));
  box.write("endless.yaml", steps(2, "{ repeat: 1e9, steps: [allreduce: { bytes: 8 + 100 * random }] }"));
  box.write("greedy.yaml", steps(2, "{ repeat: 1e9, steps: [irecv: { from: 1 - rank, request: r }] }"));
  const std::string study = "sweep: { workload: [stuck.yaml, endless.yaml, greedy.yaml, solve.yaml] }\n";
  const auto output = box.sweep(study + "limits: { time: 2 s, memory: 20 MB }");
  CHECK(column(output, "status") == Texts{"failed", "time limit", "memory limit", "ok"});
  CHECK(output.text("/rows/0/reason") == has("deadlock"));
  CHECK(output.text("/rows/1/reason") == has("limit of 2 s"));
  CHECK(output.text("/verdict/reasons") == has("3 designs that did not finish might have won"));
  CHECK(box.sweep(study + "limits: { time: 1 s, memory: 20 MB }").err == has("Ran 0 simulations"));
  CHECK(box.sweep(study + "limits: { time: 2 s, memory: 25 MB }").err == has("Ran 1 simulation,"));
  CHECK(box.sweep("workload: stuck.yaml").status == 1);
}

TEST_CASE("shards give the same rows, in one folder or merged from several") {
  const FinishedSweep box;
  for (const int shard : {1, 2, 3}) {
    CHECK(box.forerun(fmt::format("sweep s.yaml -o part{0} --shard {0}/3", shard)).err ==
          has("Ran 8 simulations"));
    CHECK_FALSE(fs::exists(box.path() / "shared/runs.csv"));
    CHECK(box.forerun(fmt::format("sweep s.yaml -o shared --shard {}/3", shard - 1)).status == 0);
  }
  box.check_same("shared");
  CHECK(box.forerun("sweep s.yaml -o merged --merge part1 part2 part3").err == has("Ran 0 simulations"));
  box.check_same("merged");
  check_refused(box.forerun("sweep s.yaml -o x --shard 4/3"), {"I from 1 to N"});
  check_refused(box.forerun("sweep s.yaml -o x --merge nowhere"), {"nowhere is not the folder of a sweep"});
}

TEST_CASE("ranks under mpirun share the work, and one of them reports") {
  const FinishedSweep box;
  const auto output = box.shell(
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo "
      "mpirun --oversubscribe -n 3 forerun sweep s.yaml -o ranks --json");
  CHECK(output.number("/simulations") == 24);
  CHECK(output.err == has("by other ranks"));
  CHECK(output.err != has("Ran 24"));
  box.check_same("ranks");
}

TEST_CASE("a job array on a real Slurm gives the same rows, and runs none of a user's text") {
  if (skips_without_root()) return;
  const FinishedSweep box;
  fs::copy_file(box.path() / "s.yaml", box.path() / "$(touch made)'.yaml");
  box.write("submit.sh",
            R"(export SLURM_ARRAY_TASK_ID=7 # as when a task of another array submits it
forerun sweep s.yaml -o 'back\slash %j' --slurm --slurm-tasks 2 --wait >/dev/null 2>&1 || exit
forerun sweep "\$(touch made)'.yaml" -o '`touch made` %j' --slurm --slurm-tasks 3 --wait \
    --slurm-option=--time=5 --set 'workload.name=$(touch made)')");
  const auto output =
      box.shell(fmt::format("'{}/calib/testbed/slurm.sh' sh submit.sh", source_folder().string()));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  CHECK(output.err == has("Ran 0 simulations"));
  CHECK(box.file("`touch made` %j/runs.csv") == box.file("out/runs.csv"));
  CHECK(box.shell("cat '`touch made` %j'/slurm-*_*.log | grep -c 'Ran 8 simulations'").out == "3\n");
  CHECK(box.shell("grep -l 'Ran 12 simulations' back*/slurm-*_*.out | wc -l").out == "2\n");
  CHECK(box.shell("find . -name made").out.empty());
}

TEST_CASE("an array that is too large for Slurm is refused with the limit's name") {
  const FinishedSweep box;
  box.write("sbatch", "#!/bin/sh\necho 'sbatch: error: Invalid job array specification' >&2\nexit 1\n");
  check_refused(box.shell("chmod +x sbatch; PATH=$PWD:$PATH forerun sweep s.yaml -o large --slurm"),
                {"sbatch failed", "MaxArraySize"});
}

// A prediction's name is a fingerprint that covers the build, so no build looks up those of another.
TEST_CASE("a sweep leaves the predictions of another build in its folder as they are") {
  const FinishedSweep box;
  const auto rows = box.file("out/runs.csv");
  const auto old = read_file(source_folder() / "tests/study/prediction-1.json");
  const std::string name = "out/predictions/0123456789abcdef0123456789abcdef.json";
  box.write(name, old);
  CHECK(box.forerun("sweep s.yaml -o out").status == 0);
  CHECK(box.file("out/runs.csv") == rows);
  CHECK(box.file(name) == old);
}

}  // namespace
}  // namespace forerun::test
