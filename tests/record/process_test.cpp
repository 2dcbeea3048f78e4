#include <fmt/core.h>

#include "record/recorded.hpp"

namespace forerun::test {
namespace {

// Returns "READ WRITTEN": the bytes that strace sees on the files of the sandbox.
std::string bytes_by_strace(const RecordBox& box, const std::string& command) {
  return box
      .run(fmt::format(
          R"(mkdir .logs; strace -ff -y -s0 -o .logs/s {} >/dev/null; cat .logs/* | awk -v own="<$PWD/" '
    !index($0, own) || index($0, own ".") {{ next }}
    /^(p?read|sendfile|copy_file)/ {{ read += $NF }} /^(p?write|sendfile|copy_file)/ {{ written += $NF }}
    END {{ printf "%d %d", read, written }}')",
          command))
      .out;
}

// Returns the same totals from a recording, without the sandbox's own file for standard output.
std::string bytes_in(const RecordBox& box, const std::string& command) {
  box.run("forerun trace record --force -o t.trace -- " + command + " >/dev/null");
  const auto shown = box.forerun("trace show t.trace --json");
  return shown.text("/io/data_bytes_read") + " " + shown.text("/io/data_bytes_written");
}

TEST_CASE("POSIX, stdio and C++ streams move the bytes that strace sees, in threads and children too") {
  const RecordBox box;
  const auto shown = box.record("test-files");
  CHECK(shown.number("/ranks") == 1);
  CHECK(shown.number("/streams") == 4);
  CHECK(shown.text("/partial") == "false");
  CHECK(
      shown.text("/files") ==
      has(R"("data_bytes_written":12,"data_reads":0,"data_writes":1,"metadata_calls":1,"path":"late.txt")"));
  CHECK(shown.text("/files") == has(R"("metadata_calls":1,"path":"missing")"));
  CHECK(shown.text("/files") != has(R"("path":"/)"));
  CHECK(box.dump() == has("index=0 offset=1000 bytes=30 "));
  CHECK(box.dump() == has("index=0 offset=4000 bytes=1500 "));
  CHECK(bytes_in(box, "test-files") == bytes_by_strace(box, "test-files"));
}

TEST_CASE("on a platform without storage, file calls keep their recorded time") {
  const RecordBox box;
  box.record("test-files");
  const auto output = box.replay("--set platform.storage=null");
  CHECK(output.number("/breakdown_s/io") > 0);
  CHECK(output.err == has("the platform has no storage"));
}

TEST_CASE("h5py's patches are recorded in a pool's workers, forked or spawned, which replay side by side") {
  const RecordBox box;
  REQUIRE(box.run("/usr/bin/python3 $programs/patches.py make").status == 0);
  for (const std::string method : {"spawn", "fork"}) {
    CAPTURE(method);
    const auto shown = box.record("/usr/bin/python3 $programs/patches.py " + method);
    CHECK(shown.text("/warnings") == "[]");
    CHECK(shown.text("/datasets/0/chunks") == "[128,256]");
    CHECK(shown.text("/datasets/0/filters") == R"(["shuffle","deflate"])");
    CHECK(shown.number("/datasets/0/asked/data_reads") == 40);
    CHECK(shown.number("/datasets/0/asked/data_bytes_read") == 40 * 100 * 100 * 2);
    CHECK(shown.number("/datasets/0/beneath/data_bytes_read") > 40 * 100 * 100 * 2);
    CHECK(shown.number("/streams") >= 5);
    CHECK(box.replay().status == 0);
  }
  box.run("cp $programs/patches.py .");
  CHECK(bytes_in(box, "/usr/bin/python3 patches.py fork") ==
        bytes_by_strace(box, "/usr/bin/python3 patches.py fork"));
}

TEST_CASE("children run beside their parent from their start, and it waits for their end") {
  const RecordBox box;
  box.record("sh -c 'sleep 0.2; sleep 0.3 & sleep 0.3 & wait; exec sleep 0.1'");
  CHECK(box.replay().time() == about(0.2 + 0.3 + 0.1, 0.08));
}

TEST_CASE("the processes that torchrun numbers are ranks, and their children are not") {
  const RecordBox box;
  box.write("launch",
            "for rank in 0 1 2; do RANK=$rank LOCAL_RANK=$rank WORLD_SIZE=3 sh -c 'head -c 1${RANK}00 "
            "/dev/zero >out$RANK; :' & done; wait");
  const auto shown = box.record("sh launch");
  CHECK(shown.number("/ranks") == 3);
  CHECK(shown.number("/io/data_bytes_written") == 1000 + 1100 + 1200);
  CHECK(shown.text("/warnings") == has("never called MPI_Init"));
  CHECK(box.forerun("trace show t.trace --dump --rank 2").out == has("bytes=1200"));
}

TEST_CASE("a signal handler may use files while malloc is locked") {
  const RecordBox box;
  for (int attempt = 0; attempt < 5; ++attempt)
    CHECK(box.run("timeout 20 forerun trace record -f -o t.trace -- test-files interrupted").status == 0);
  CHECK(box.forerun("trace show t.trace --json").number("/io/data_bytes_written") == 5);
}

TEST_CASE(
    "a program with AddressSanitizer can be recorded, and so can one under a site's mca_base_env_list") {
  const RecordBox box;
  REQUIRE(box.run("echo 'int main() { return 7; }' | g++ -fsanitize=address -x c++ - -o checked").status ==
          0);
  box.record("env LSAN_OPTIONS=detect_leaks=0 ./checked");
  box.record("mpirun.openmpi --mca mca_base_env_list SITE=1 -n 1 printenv SITE");
}

TEST_CASE("trace record ends with the signal that killed the program") {
  CHECK(RecordBox().run("exec forerun trace record -o t.trace -- sh -c 'kill -USR1 $$'").status == -10);
}

TEST_CASE("where the recorder cannot write, it says so and the program goes on") {
  const RecordBox box;
  const auto plain = box.run("test-files");
  box.write("file", "");
  const auto unmade = box.run("forerun trace record -o file/t.trace -- test-files");
  CHECK(unmade.err == has("cannot write file/t.trace"));
  CHECK(unmade.out == plain.out);
  CHECK(unmade.status == 3);
  const auto removed = box.run("forerun trace record -o t.trace -- sh -c 'rm -r t.trace; echo done'");
  CHECK(removed.err == has("the program continues without being recorded"));
  CHECK(removed.out == "done\n");
  const auto limited = box.run("(ulimit -f 0; forerun trace record -o u.trace -- echo done 2>&1) | cat");
  CHECK(limited.out == has("File too large"));
  CHECK(limited.out == has("done\n"));
}

TEST_CASE("the recorder overwrites only a trace, and only when asked") {
  const RecordBox box;
  box.record("true");
  check_refused(box.forerun("trace record -o t.trace -- touch ran"), {"already holds a trace", "--force"});
  box.write("data/kept", "");
  check_refused(box.forerun("trace record --force -o data -- touch ran"), {"other files"});
  check_refused(box.forerun("trace record --force -o data/kept -- touch ran"), {"is not a trace"});
  check_refused(box.forerun("trace record -o u.trace -- no-such-program"),
                {"there is no program no-such-program"});
  CHECK_FALSE(std::filesystem::exists(box.path() / "ran"));
}

TEST_CASE("a static binary is explained") {
  const RecordBox box;
  REQUIRE(box.run("echo 'int main() { return 7; }' | g++ -static -x c++ - -o still").status == 0);
  const auto output = box.run("forerun trace record -o t.trace -- ./still");
  CHECK(output.status == 7);
  CHECK(output.err == has("./still is statically linked"));
  check_refused(box.replay(), {"no process was recorded", "statically linked"});
  CHECK(box.record("sh -c './still; env -i /bin/true'").text("/warnings") ==
        has("./still is not recorded: it is statically linked"));
  CHECK(box.forerun("trace show t.trace").err == has("/bin/true is not recorded: it was started without"));
}

}  // namespace
}  // namespace forerun::test
