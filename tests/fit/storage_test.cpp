#include "support/storage.hpp"

namespace forerun::test {
namespace {

std::string converted(std::string_view log, std::string_view options = {}, const std::string& name = "log") {
  const Sandbox box;
  box.write(name, log);
  const auto output = box.forerun(fmt::format("calibrate convert {} -o t.csv {}", name, options));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  const auto table = read_file(box.path() / "t.csv");
  return table.substr(table.find('\n') + 1);
}

TEST_CASE("logs of IOR, mdtest and IO500 give the time of one call on each rank") {
  const std::string ior = R"(IOR-3.3.0: MPI Coordinated Test of Parallel I/O
access              : single-shared-file
segments            : 100
nodes               : 2
tasks               : 8
xfersize            : 2 MiB
write     1600.00     800   0.1   2048   2048  0.01  1.0  0.01  1.0  0
Summary of all tests:
write     1600.00     1600.00     1600.00
)";
  for (const auto& saved : as_people_save(ior))
    CHECK(converted(saved) == "posix.write_strided,2,8,2097152,,,0.01,\n");
  CHECK(converted(R"(mdtest-3.3.0 was launched with 8 total task(s) on 2 node(s)
Command line used: mdtest '-n' '100' '-u' '-F'
SUMMARY rate: (of 1 iterations)
   File creation   :  9000.0   7000.0   8000.0   0.0
   File stat       :     0.0      0.0      0.0   0.0
SUMMARY time: (of 1 iterations)
   File creation   :  0.1  0.1  0.1  0.0
)") == "posix.create,2,8,,,,0.001,\n");
  CHECK(converted("IO500 version x\n[RESULT]  ior-easy-write  2.0 GiB/s : time 1 seconds\n[RESULT]  "
                  "mdtest-hard-delete  4.0 kIOPS : time 1 seconds\n",
                  "--nodes 2 --ranks 8") ==
        "posix.write,2,8,2097152,,,0.0078125,,\n"
        "posix.remove_shared,2,8,,,,0.002,,workload.files.data.directory=striped\n");
}

TEST_CASE("logs of benchio and fio convert") {
  CHECK(converted(" Simple Parallel IO benchmark\n Running on  8  process(es)\n Array size is   ( 64 ,  64 , "
                  " 64 )\n Writing to striped/hdf5.dat\n time =  2.0 , rate =  8.0  MiB/s\n",
                  "--ranks-per-node 4", "res_4m.dat") == "hdf5.write_3d,2,8,2097152,-1,4194304,2,\n");
  CHECK(converted("Multiplier = 2\nNodes, rates (GiB/s) repeat measurements\n2, 0.5,\n",
                  "--ranks-per-node 8") ==
        "mpiio.write_3d,2,16,33554432,-1,,1,,platform.mpiio.per_target=2\n");
  CHECK(
      converted(
          R"(j: (g=0): rw=randread, bs=(R) 64.0KiB-64.0KiB, (W) 64.0KiB-64.0KiB, (T) 64.0KiB-64.0KiB, ioengine=libaio, iodepth=4
j: (groupid=0, jobs=2): err= 0: pid=1
Run status group 0 (all jobs):
   READ: bw=50.0MiB/s (52.4MB/s), 50.0MiB/s-50.0MiB/s
)") == "posix.read_random,1,8,65536,,,0.01,\n");
  CHECK(
      converted(
          R"({ "fio version": "fio-3.33", "global options": { "direct": "1" }, "jobs": [{ "jobname": "j", "groupid": 0, "job options": { "rw": "write", "numjobs": "2" },
  "write": { "io_bytes": 4000, "total_ios": 4, "bw_bytes": 1000 } }] })") ==
      "posix.write,1,2,1000,,,2,,workload.files.data.cache=direct\n");
}

TEST_CASE("a job's log with several runs and benchmarks gives the rows of each") {
  const std::string ior = R"(IOR-3.3.0: MPI Coordinated Test of Parallel I/O
access : file-per-process
nodes : 2
tasks : 8
xfersize : 2 MiB
write 1600.00 800
Summary of all tests:
)";
  const std::string job = "j: (g=0): rw=read, bs=(R) 64KiB-64KiB, ioengine=psync, iodepth=1\n";
  const std::string totals =
      "j: (groupid=0, jobs=4): err= 0\nRun status group 0 (all jobs):\n READ: bw=25MiB/s\n";
  const std::string json =
      R"({ "jobs": [{ "job options": { "rw": "write", "end_fsync": "1" }, "write": { "io_bytes": 40, "total_ios": 4, "bw_bytes": 5 } }], "fio version": "3" })";
  const std::string chatter = "\n[RESULT] job {ok}\n";
  const std::string write = "posix.write,2,8,2097152,,,0.01,\n";
  const std::string read = "posix.read,1,4,65536,,,0.01,\n";

  CHECK(converted(job + totals + chatter + job + totals) == read + read);
  CHECK(converted(chatter + json + chatter + json + chatter) ==
        "posix.write,1,1,10,,,2,\nposix.write,1,1,10,,,2,\n");
  CHECK(converted("striping_factor = 8\n" + ior + ior) == "posix.write,2,8,2097152,8,,0.01,\n" + write);
  CHECK(converted("# OSU MPI Latency Test\n8 2.0\n" + ior + chatter + job + totals) ==
        write + read + "mpi.pingpong,2,2,8,,,2e-06,\n");
  const std::string unlike = "k: (g=0): rw=randread, bs=(R) 4KiB-4KiB, ioengine=psync, iodepth=1\n";
  CHECK(converted(ior + job + unlike + totals) == write);
}

TEST_CASE("the fit recovers the storage parameters from benchmarks that were simulated with them") {
  const Sandbox box;
  box.write("p.yaml", with_storage(8));
  const std::vector<std::string> rows{
      "read,8,8,1000000",       "read,4,4,1000000",  "read_random,1,1,100", "read_random,1,1,1000",
      "read_random,1,1,100000", "write,8,8,1000000", "write,4,4,1000000",   "write_strided,4,4,1000",
      "write_strided,8,8,1000", "stat,1,1,",         "stat,8,8,",           "stat,4,4,"};
  const auto table = [&](const std::function<double(std::size_t)>& time) {
    std::string text = "benchmark,nodes,ranks,bytes,time_s\n";
    for (std::size_t at = 0; at < rows.size(); ++at) text += fmt::format("posix.{},{}\n", rows[at], time(at));
    box.write("t.csv", text);
  };
  table([](std::size_t) { return 1; });
  const auto truth =
      box.forerun("validate p.yaml t.csv --json" +
                  storage({"target.read=120MB/s", "target.write=150MB/s", "target.latency=15us",
                           "locks.handover=40us", "metadata.rate=200000"}));
  table([&](std::size_t at) { return truth.number(fmt::format("/rows/{}/predicted_s", at)); });
  REQUIRE(box.forerun("calibrate fit p.yaml t.csv -o fitted.yaml").status == 0);
  const auto fitted = read_file(box.path() / "fitted.yaml");
  const auto value = [&](const std::string& key) {
    return std::stod(fitted.substr(fitted.find(" " + key + ": ") + key.size() + 3));
  };
  CHECK(value("read") == about(120, 0.03));
  CHECK(value("write") == about(150, 0.03));
  CHECK(value("handover") == about(40, 0.03));
  CHECK(value("rate") == about(200'000, 0.03));
  CHECK(fitted != has("mpi."));
}

TEST_CASE("the file benchmarks write only to their own folder, and their tables can be predicted") {
  const Sandbox box;
  box.write("data/mine", "kept");
  for (const std::string kind : {"posix", "hdf5"}) {
    const auto measured = box.shell(
        fmt::format("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 forerun calibrate measure {0} "
                    "--launcher 'mpirun --oversubscribe -n 2' --dir data --time 1 --size 8MiB -o {0}.csv",
                    kind));
    REQUIRE_MESSAGE(measured.status == 0, measured.err);
    CHECK(box.forerun(fmt::format("validate gpu-cluster {}.csv --json", kind)).number("/points") >= 7);
  }
  CHECK(read_file(box.path() / "posix.csv") == has("posix.write_strided,1,2,47008"));
  CHECK(read_file(box.path() / "posix.csv") == has("posix.read_cached"));
  CHECK(read_file(box.path() / "hdf5.csv") == has("hdf5.write_3d,1,2"));
  check_refused(box.shell("forerun calibrate measure posix --dir data --size 1000PB -o none.csv"),
                {"are free"});
  CHECK(box.shell("ls -A data").out == "mine\n");
}

TEST_CASE("a sample file gives a filter's parameters in the form that a workload takes") {
  const Sandbox box;
  REQUIRE(box.shell("miniapp-patches make sample.h5 rows=512 columns=512 chunk=128 gzip=4").status == 0);
  const auto sample = box.shell("forerun calibrate measure hdf5 --sample sample.h5");
  box.write("w.yaml",
            "ranks: 1\nsteps: [read_patch: { dataset: d }]\ndatasets:\n d:\n  shape: [512, 512]\n  element: "
            "2\n  chunk: [128, 128]\n  " +
                sample.out.substr(sample.out.find("filter: {")));
  CHECK(box.forerun("trace show w.yaml --json").number("/io/data_bytes_read") ==
        about(static_cast<double>(std::filesystem::file_size(box.path() / "sample.h5")), 0.03));
  check_refused(box.shell("forerun calibrate measure hdf5 --sample w.yaml"), {"is it an HDF5 file"});
}

}  // namespace
}  // namespace forerun::test
