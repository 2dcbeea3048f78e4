#include "support/imported_fact.hpp"
#include "support/storage.hpp"

namespace forerun::test {
namespace {

const std::string header = "# darshan log version: 3.41\n# start_time: 100\n# nprocs: 2\n# run time: 5\n";

std::string counters() {
  std::string text = header;
  for (const auto* pair :
       {"OPENS\t2", "WRITES\t7", "BYTES_WRITTEN\t1000003", "SIZE_WRITE_0_100\t5", "SIZE_WRITE_100K_1M\t2",
        "F_WRITE_START_TIMESTAMP\t1", "F_WRITE_END_TIMESTAMP\t3", "F_WRITE_TIME\t4", "MMAPS\t-1"})
    text += fmt::format("POSIX\t-1\t11\tPOSIX_{}\t/lustre/my out\t/lustre\tlustre\n", pair);
  return text +
         "STDIO\t1\t12\tSTDIO_READS\t3\t/lustre/in\t/lustre\tlustre\nSTDIO\t1\t12\tSTDIO_BYTES_READ\t77\t/"
         "lustre/"
         "in\t/lustre\tlustre\n";
}

const std::string dxt = header + R"(# DXT, file_id: 11, file_name: /lustre/my out
# DXT, rank: 0, hostname: a
# Module	Rank	Wt/Rd	Segment	Offset	Length	Start(s)	End(s)
 X_POSIX	0	write	0	0	1000000	1.0	3.0
 X_MPIIO	0	write	0	0	1000000	1.0	3.0
# DXT, rank: 1, hostname: b
 X_POSIX       1  write        0         1000000               3      0.5      4.0   140211 [  3]
)";

Output run_log(const std::string& text) {
  const Sandbox box;
  box.write("p.yaml", with_storage(2));
  box.write("job.txt", text);
  return box.forerun("run p.yaml job.txt --json");
}

TEST_CASE("Darshan's counters keep their totals, and say that the pattern is a reconstruction") {
  for (const auto& text : as_people_save(counters())) {
    const auto output = run_log(text);
    CHECK(output.number("/io/data_bytes_written") == 1'000'003);
    CHECK(output.number("/io/data_writes") == 7);
    CHECK(output.number("/io/data_bytes_read") == 77);
    CHECK(output.time() == about(5 - 2, 0.01));
    CHECK(output.err == has("reconstruction"));
  }
}

TEST_CASE("DXT's calls replay between the recorded gaps, and take precedence over counters") {
  const auto output = run_log(dxt);
  CHECK(output.number("/io/data_writes") == 2);
  // Rank 1 is in its call for 3.5 of the 5 s, so both ranks compute for 1.5 s.
  CHECK(output.time() == about(1.5 + 0.01002));
  CHECK(output.err != has("reconstruction"));
  CHECK(run_log(counters() + dxt).number("/io/data_bytes_written") == 1'000'003);
  check_refused(run_log(dxt + " X_POSIX 2 write 0 0 1 1 1"), {"job.txt:12", "a rank cannot be 2"});
  check_refused(run_log(dxt + " X_POSIX 0 write 0 0"), {"job.txt:12", "a length"});
}

TEST_CASE("Darshan's filenos and dups are not opens") {
  const auto time_of = [](const std::vector<std::string>& pairs) {
    auto text = header;
    for (const auto& pair : pairs) text += "POSIX 0 11 POSIX_" + pair + " /a / lustre\n";
    const Sandbox box;
    box.write("job.txt", text);
    return box.forerun("run gpu-cluster job.txt --json").number("/breakdown_s/io");
  };
  CHECK(time_of({"OPENS 9", "FILENOS 5", "DUPS 3"}) == about(time_of({"OPENS 1"})));
  CHECK(time_of({"OPENS 9"}) == about(9 * time_of({"OPENS 1"})));
}

TEST_CASE("Darshan's text may have other letter cases, colour codes and no-break spaces") {
  CHECK(run_log(dxt + "\x1B[32mx_posix\xC2\xA0 0 WRITE 1 0 5 3.0 3.1\x1B[0m\n").number("/io/data_writes") ==
        3);
  check_refused(run_log("# darshan log version: 3.41\r# nprocs: 2\r"), {"CR alone"});
}

TEST_CASE("a binary Darshan log goes through its parser, where there is one") {
  const Sandbox box;
  box.write("p.yaml", with_storage(2));
  box.write("job.darshan", std::string("3.41\0\0\0\0\x37\x35\x64\0\0\0\0\0rest", 20));
  box.write("text", counters());
  box.write("darshan-parser", "#!/bin/sh\nexec /bin/cat text\n");
  check_refused(box.shell("program=$(command -v forerun); PATH=/none $program run p.yaml job.darshan"),
                {"ends within its header", "needs darshan-parser"});
  CHECK(box.shell("chmod +x darshan-parser; PATH=$PWD:$PATH forerun run p.yaml job.darshan --json")
            .number("/io/data_writes") == 7);
}

std::string record(std::string_view module, int rank, std::string_view path,
                   const std::vector<std::string>& pairs) {
  std::string text;
  for (const auto& pair : pairs)
    text += fmt::format("{} {} {} {}_{} {} / lustre\n", module, rank, std::hash<std::string_view>()(path),
                        module == "MPI-IO" ? "MPIIO" : module, pair, path);
  return text;
}

TEST_CASE("Darshan's counters give the calls that an incomplete DXT trace lacks") {
  auto traced =
      header +
      "# *WARNING*: The DXT_POSIX module contains incomplete data!\n# DXT, file_id: 1, file_name: /out\n";
  for (int call = 0; call < 10; ++call)
    traced += fmt::format("X_POSIX 0 write {} {} 1048576 1.{} 1.{}5\n", call, call << 20, call, call);
  for (const int rank : {0, -1}) {
    const auto counted = header + record("POSIX", rank, "/out",
                                         {"WRITES 100", "BYTES_WRITTEN 104857600", "READS 2", "BYTES_READ 50",
                                          "F_WRITE_END_TIMESTAMP 4"});
    for (const auto& text : {counted + traced, traced + counted}) {
      const auto output = run_log(text);
      CHECK(output.number("/io/data_bytes_written") == 100 << 20);
      CHECK(output.number("/io/data_writes") == 100);
      CHECK(output.number("/io/data_bytes_read") == 50);
    }
  }
  check_refused(run_log(traced), {"job.txt:5", "only some of the job's calls", "darshan-parser"});
}

TEST_CASE("a shared record's bytes go to the ranks that its counters name") {
  const auto writes = [](const std::string& slowest, const std::string& fastest) {
    return predict("extends: gpu-cluster",
                   "# darshan log version: 3.41\n# nprocs: 8\n# run time: 1\n" +
                       record("POSIX", -1, "/out",
                              {"WRITES 800", "SEQ_WRITES 799", "BYTES_WRITTEN 8000000000",
                               "MAX_BYTE_WRITTEN 7999999999", "F_WRITE_END_TIMESTAMP 1", "F_WRITE_TIME 8",
                               "SLOWEST_RANK_BYTES " + slowest, "FASTEST_RANK_BYTES " + fastest}),
                   "--set platform.storage.client.rate=100MB/s");
  };
  CHECK(writes("1000000000", "1000000000").time() == about(10, 0.1));
  CHECK(writes("8000000000", "0").time() == about(80, 0.1));
  CHECK(writes("4000000000", "0").time() == about(40, 0.1));
  const auto uneven = writes("3000000000", "10");
  CHECK(uneven.time() == about(30, 0.1));
  CHECK(uneven.number("/io/data_bytes_written") == 8e9);
}

TEST_CASE("the recorded I/O time of a Darshan log is that of its slowest rank") {
  const auto own = header + record("POSIX", 0, "/a", {"F_READ_TIME 1", "F_META_TIME 0.25"}) +
                   record("POSIX", 1, "/b", {"F_WRITE_TIME 1"}) +
                   record("STDIO", 1, "/c", {"F_WRITE_TIME 0.5"});
  const auto shared = record("POSIX", -1, "/d", {"F_WRITE_TIME 1.5", "F_SLOWEST_RANK_TIME 1"});
  CHECK(imported_fact(own, "recorded_io") == 1.5);
  CHECK(imported_fact(own + shared, "recorded_io") == 2.5);
  CHECK(imported_fact(own + shared + record("MPI-IO", -1, "/d", {"F_WRITE_TIME 4", "F_SLOWEST_RANK_TIME 3"}),
                      "recorded_io") == 4.5);
  CHECK(imported_fact(dxt, "recorded_io") == 3.5);
}

TEST_CASE("a wait for the slowest rank's I/O is dropped, and not replayed as compute") {
  const auto writes = [](int rank, int end, const std::string& more) {
    return record("POSIX", rank, fmt::format("/{}", rank),
                  {"WRITES 1", "BYTES_WRITTEN 2", "F_WRITE_START_TIMESTAMP 1",
                   fmt::format("F_WRITE_END_TIMESTAMP {}", end), "F_WRITE_TIME " + more});
  };
  const auto own = run_log(header + writes(0, 2, "1") + writes(1, 4, "3"));
  CHECK(own.time() == about(2, 0.001));
  CHECK(own.number("/compute_bounds_s/1") == about(4, 0.001));  // if rank 0 worked while rank 1 wrote
  CHECK(own.text("/notes") == has("Up to 2 s of a rank's time"));
  CHECK(run_log(header + writes(-1, 4, "4") + record("POSIX", -1, "/-1", {"F_SLOWEST_RANK_TIME 3"})).time() ==
        about(2, 0.001));
  // Rank 0 writes for both, and takes 3 of their 3.5 s in MPI-IO to do so.
  const auto collective = header + writes(0, 4, "3") +
                          record("MPI-IO", -1, "/0", {"F_OPEN_START_TIMESTAMP 0.5", "F_WRITE_TIME 7"});
  CHECK(run_log(collective).time() == about(2, 0.001));
  CHECK(imported_fact(collective, "unexplained_time") == 0.5);
}

// Each rank spends 3 s in MPI-IO, of which the file calls take 0.5 s.
TEST_CASE("time in MPI-IO outside its file calls is a fixed delay, and not compute") {
  const auto text =
      header +
      record("POSIX", -1, "/d",
             {"WRITES 2", "BYTES_WRITTEN 2", "F_WRITE_START_TIMESTAMP 1", "F_WRITE_END_TIMESTAMP 1.5",
              "F_WRITE_TIME 1"}) +
      record("MPI-IO", -1, "/d",
             {"COLL_WRITES 2", "BYTES_WRITTEN 2", "F_OPEN_START_TIMESTAMP 1", "F_WRITE_TIME 6"});
  const auto output = run_log(text);
  CHECK(output.number("/io/data_bytes_written") == 2);
  CHECK(output.number("/breakdown_s/compute") == about(2));
  CHECK(output.time() == about(4.5, 0.001));
  CHECK(imported_fact(text, "unexplained_time") == 2.5);
}

TEST_CASE("Darshan's DFS files replay, and so does MPI-IO where no layer beneath it was recorded") {
  const auto mpi = record("MPI-IO", 0, "/d", {"INDEP_WRITES 2", "COLL_WRITES 3", "BYTES_WRITTEN 500"});
  const auto alone = run_log(header + mpi);
  CHECK(alone.number("/io/data_writes") == 5);
  CHECK(alone.number("/io/data_bytes_written") == 500);
  const auto layers =
      run_log(header + mpi + record("DFS", 0, "pool:/d", {"WRITES 1", "WRITEXS 1", "BYTES_WRITTEN 600"}) +
              record("H5F", 0, "/d", {"OPENS 1"}));
  CHECK(layers.number("/io/data_writes") == 2);
  CHECK(layers.number("/io/data_bytes_written") == 600);
  CHECK(layers.text("/notes") == has("H5F (1 line) and MPI-IO (3 lines)"));
}

// Each of two ranks writes 100 MB to its own file in the first 2 s after 1 s of compute.
std::string own_files(const std::vector<std::string>& more = {}) {
  auto text = header;
  for (const int rank : {0, 1}) {
    const auto path = fmt::format("/out{}", rank);
    text += record("POSIX", rank, path,
                   {"WRITES 100000", "SEQ_WRITES 99999", "CONSEC_WRITES 99999", "BYTES_WRITTEN 100000000",
                    "MAX_BYTE_WRITTEN 99999999", "F_WRITE_START_TIMESTAMP 1", "F_WRITE_END_TIMESTAMP 3",
                    "F_WRITE_TIME 4"}) +
            record("POSIX", rank, path, more);
  }
  return text;
}

TEST_CASE("Darshan's syncs replay, and their time is not compute") {
  const auto run = [](const std::string& text) { return predict(with_default_clients(2), text); };
  const auto synced = run(own_files({"FSYNCS 1"}));
  CHECK(synced.number("/breakdown_s/compute") == about(1));
  CHECK(synced.time() == about(1 + 1, 0.02));
  CHECK(synced.number("/io/data_writes") == 200'000);
  CHECK(synced.number("/io/dirty_bytes") == 0);
  CHECK(synced.number("/recorded_io_s") == 4);
  CHECK(synced.number("/predicted_io_s") == about(1, 0.02));
  CHECK(run(own_files()).number("/io/dirty_bytes") > 1e8);
}

TEST_CASE("a log's files keep their stripes and targets, as far as the platform has them") {
  const auto time = [](const std::vector<std::string>& first, const std::vector<std::string>& second) {
    return predict(with_default_clients(2), own_files({"FSYNCS 1"}) + record("LUSTRE", 0, "/out0", first) +
                                                record("LUSTRE", 1, "/out1", second))
               .time() -
           1;
  };
  const std::vector<std::string> on_0{"OSTS 4", "STRIPE_SIZE 1048576", "STRIPE_WIDTH 1", "OST_ID_0 0"};
  const std::vector<std::string> on_2{"OSTS 4", "STRIPE_SIZE 1048576", "STRIPE_WIDTH 1", "OST_ID_0 2"};
  const std::vector<std::string> wide{"COMP1_STRIPE_SIZE 65536", "COMP1_STRIPE_COUNT 56", "COMP1_FLAGS N/A",
                                      "COMP1_EXT_END -1"};
  CHECK(time(on_0, on_2) == about(1, 0.02));
  CHECK(time(on_0, on_0) == about(2, 0.02));
  CHECK(time(wide, wide) == about(0.5, 0.2));
}

TEST_CASE("a log's strides and call sizes decide whether its writers meet at locks") {
  const auto time = [](const std::vector<std::string>& pattern) {
    return run_log(header +
                   record("POSIX", -1, "/f",
                          {"WRITES 2000", "SEQ_WRITES 1999", "BYTES_WRITTEN 2000000",
                           "MAX_BYTE_WRITTEN 1999999", "SIZE_WRITE_100_1K 2000", "ACCESS1_ACCESS 1000",
                           "ACCESS1_COUNT 2000", "F_WRITE_END_TIMESTAMP 5", "F_WRITE_TIME 10"}) +
                   record("POSIX", -1, "/f", pattern))
        .time();
  };
  CHECK(time({"CONSEC_WRITES 1998"}) == about(1000 * 20e-6, 0.02));
  CHECK(time({"STRIDE1_STRIDE 1000", "STRIDE1_COUNT 1998"}) == about(2000 * 22e-6, 0.1));
}

TEST_CASE("a log's collective calls go through the platform's MPI-IO, and follow its hints") {
  const Sandbox box;
  box.write("p.yaml", with_storage(2));
  box.write("job.txt", header + record("MPI-IO", -1, "/d", {"COLL_WRITES 4", "BYTES_WRITTEN 16000000"}) +
                           record("POSIX", -1, "/d", {"WRITES 16", "BYTES_WRITTEN 16000000"}));
  CHECK(box.forerun("run p.yaml job.txt --json").number("/io/data_writes") == 16);
  box.write("w.yaml", "trace: job.txt\nfiles: { d: { hints: { romio_cb_write: disable } } }");
  CHECK(box.forerun("run p.yaml w.yaml --json").number("/io/data_writes") == 4);
}

TEST_CASE("the time of HDF5 beyond its file calls is I/O") {
  const auto text =
      header +
      record("POSIX", 0, "/d", {"WRITES 1", "BYTES_WRITTEN 1", "F_WRITE_END_TIMESTAMP 1", "F_WRITE_TIME 1"}) +
      record("H5D", 0, "/d:/field", {"WRITES 1", "BYTES_WRITTEN 1", "F_WRITE_TIME 3"});
  CHECK(imported_fact(text, "recorded_io") == 3);
  CHECK(run_log(text).number("/breakdown_s/compute") == about(2));
}

TEST_CASE("a log names a target that was far slower than the others") {
  std::string text = "# darshan log version: 3.41\n# nprocs: 4\n# run time: 10\n";
  for (int rank = 0; rank < 4; ++rank) {
    const auto path = fmt::format("/out{}", rank);
    text += record("POSIX", rank, path,
                   {"WRITES 1", "BYTES_WRITTEN 1000", rank == 2 ? "F_WRITE_TIME 10" : "F_WRITE_TIME 1"}) +
            record("LUSTRE", rank, path,
                   {"STRIPE_SIZE 1048576", "STRIPE_WIDTH 1", fmt::format("OST_ID_0 {}", rank)});
  }
  CHECK(predict(with_storage(4), text).text("/notes") ==
        has("slow.targets=2 --set platform.storage.slow.speed=0.1"));
}

TEST_CASE("a fit to a Darshan log finds the rate of the targets") {
  const Sandbox box;
  box.write("p.yaml", with_default_clients(2));
  box.write("job.txt", own_files({"FSYNCS 1"}));
  const auto fit = box.forerun("calibrate fit p.yaml job.txt -o fitted.yaml");
  REQUIRE_MESSAGE(fit.status == 0, fit.err);
  CHECK(box.forerun("run fitted.yaml job.txt --json").time() == about(5, 0.03));
  CHECK(read_file(box.path() / "fitted.yaml") != has("mpi."));
}

TEST_CASE("what is missing from a Darshan text is named") {
  CHECK(run_log(dxt + "# STDIO module: 90 bytes (compressed), ver=2\n").err ==
        has("STDIO records that this text lacks"));
  CHECK(run_log(counters() + "# *WARNING*: The POSIX module contains incomplete data!\n").err ==
        has("its POSIX records"));
  CHECK(run_log(counters() + "srun: job 1 queued\ntotal_POSIX_OPENS: 2\n").err ==
        has("a line (1 time, first at job.txt:16)"));
  check_refused(run_log(counters() + "# *ERROR*: The STDIO module contains incomplete data!\n"),
                {"--show-incomplete"});
  check_refused(run_log(counters() + "Error: failed to parse STDIO module record.\n"), {"damaged"});
  check_refused(run_log(header + record("POSIX", 0, "/a", {"BYTES_READ 1 000"})), {"between its digits"});
  check_refused(run_log("# darshan log version: 2.06\n"), {"Darshan 2"});
}

TEST_CASE("a damaged binary Darshan log is told from a missing parser") {
  // A header of format 3.41 whose table of names is the 100 bytes from byte 1,400.
  std::string log(1500, '\0');
  log.replace(0, 4, "3.41").replace(8, 3, "\x37\x35\x64").replace(32, 2, "\x78\x05");
  log[40] = 100;
  log[1328] = '\x78';
  const Sandbox box;
  box.write("whole.darshan", log);
  box.write("short.darshan", log.substr(0, 1450));
  const auto run = [&](std::string_view file) {
    return box.shell(
        fmt::format("program=$(command -v forerun); PATH=$PWD $program run gpu-cluster {}", file));
  };
  check_refused(run("whole.darshan"), {"needs darshan-parser", "install darshan-util"});
  check_refused(run("short.darshan"), {"cut short", "byte 1450"});
  box.write("darshan-parser",
            "#!/bin/sh\necho '# nprocs: 1'\necho 'Error: unable to inflate darshan log data.' >&2\n");
  REQUIRE(box.shell("chmod +x darshan-parser").status == 0);
  check_refused(run("whole.darshan"), {"is damaged", "unable to inflate"});
}

}  // namespace
}  // namespace forerun::test
