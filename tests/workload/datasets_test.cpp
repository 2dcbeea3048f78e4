#include <sstream>

#include "support/storage.hpp"

namespace forerun::test {
namespace {

std::string image(std::string_view keys, std::string_view patch = "at: [70, 70], shape: [128, 128]") {
  return fmt::format(
      "ranks: 1\ndatasets:\n  d: {{ shape: [4096, 4096], element: 1, {} }}\nsteps:\n  - read_patch: {{ "
      "dataset: d, {} }}\n",
      keys, patch);
}

TEST_CASE("data calls and their bytes equal strace's on real HDF5 and libtiff") {
  const Sandbox box;
  constexpr int cases = 40;
  const auto real =
      box.shell(fmt::format("{}/tests/record/programs/layouts.py 7 {}", source_folder().string(), cases));
  REQUIRE_MESSAGE(real.status == 0, real.err);
  std::istringstream totals(real.out);
  for (int at = 0; at < cases; ++at) {
    const auto shown = box.forerun(fmt::format("trace show {}.yaml --json", at));
    CAPTURE(read_file(box.path() / fmt::format("{}.yaml", at)));
    for (const auto* field :
         {"/io/data_reads", "/io/data_bytes_read", "/io/data_writes", "/io/data_bytes_written"}) {
      double total = -1;
      totals >> total;
      CHECK_MESSAGE(shown.number(field) == total, field);
    }
  }
}

TEST_CASE("the report gives bytes read and bytes wanted, and the library's version sets the chunk cache") {
  const auto contiguous = predict(with_storage(1), image("chunk: none"));
  CHECK(contiguous.number("/io/data_bytes_read") == 8 * 65536);
  CHECK(contiguous.number("/loading/bytes_wanted") == 128 * 128);
  CHECK(predict(with_storage(1), image("chunk: [2048, 2048]")).number("/io/data_reads") == 128);
  CHECK(predict(with_storage(1), image("chunk: [2048, 2048], version: 2.0")).number("/io/data_reads") == 1);
}

TEST_CASE(
    "a filter shrinks what is read, costs its worker time, and is refused without its ratio and decode "
    "rate") {
  const auto output =
      predict(with_storage(1), image("chunk: [1000, 1000], filter: { ratio: 4, decode: 100 MB/s }"));
  CHECK(output.number("/io/data_bytes_read") == 250'000);
  CHECK(output.number("/breakdown_s/compute") == about(0.01));
  CHECK(output.text("/recipes/0") == "h5repack -f 'd:GZIP=4' -l 'd:CHUNK=1000x1000' 'd.h5' new.h5");
  check_refused(predict(with_storage(1), image("chunk: [64, 64], filter: gzip")),
                {"w.yaml:3", "ratio", "--sample"});
  check_refused(predict(with_storage(1), image("chunk: [64, 64], filter: { ratio: 2 }")), {"decode rate"});
}

TEST_CASE("a patch outside its dataset is named with its place") {
  check_refused(predict(with_storage(1), image("", "at: [4000, 0], shape: [128, 128]")),
                {"w.yaml:5:35", "128 x 128 at [4000, 0] lies outside d, which is 4096 x 4096"});
  check_refused(predict(with_storage(1), image("", "at: random, shape: [1, 5000]")), {"lies outside"});
  check_refused(predict(with_storage(1), image("", "at: [0], shape: [1, 1]")), {"has 1 number"});
  check_refused(predict(with_storage(1), image("chunk: [8]")), {"has 1 extent"});
}

TEST_CASE("ranks write their blocks of one array together, and an export keeps all of it") {
  const Sandbox box;
  box.write("p.yaml", with_storage(8) + "\nmpiio: { by_stripe: false }");
  box.write("w.yaml", R"(
ranks: 8
datasets:
  field: { shape: [40, 40, 40], per_rank: true, element: 8, hints: { cb_nodes: 2 }, stripe: { layout: [{ end: 4096, count: 1 }, { count: 2 }] } }
  image: { shape: [512, 512], element: 2, chunk: [64, 64], count: 3, stage: files }
steps: [write_patch: { dataset: field, at: own, collective: true }, read_patch: { dataset: image, at: random, shape: [99, 99] }]
)");
  const auto direct = box.forerun("run p.yaml w.yaml --json" + with_scratch);
  CHECK(direct.number("/io/data_writes") == 2);
  CHECK(direct.number("/io/data_bytes_written") == 8 * 64000 * 8);
  REQUIRE(box.forerun("trace export w.yaml -o w.trace").status == 0);
  const auto exported = box.forerun("run p.yaml w.trace --json" + with_scratch);
  CHECK(exported.time() == direct.time());
  CHECK(exported.text("/io") == direct.text("/io"));
}

class Recorded : public Sandbox {
 public:
  Recorded() {
    write("p.yaml", with_storage(1));
    REQUIRE(shell("miniapp-patches make flat.h5 rows=1024 columns=4096 && miniapp-patches make tiled.h5 "
                  "rows=1024 columns=4096 chunk=128 && "
                  "for name in flat tiled; do forerun trace record -o $name.trace -- miniapp-patches read "
                  "$name.h5 patches=10 edge=100; done")
                .status == 0);
  }

  Output with(std::string_view changes, const std::string& options = {}) const {
    write("w.yaml", fmt::format("trace: flat.trace\n{}", changes));
    return forerun("run p.yaml w.yaml --json" + options);
  }
};

TEST_CASE("what-ifs change a recording's chunks, stripes, staging, size and length") {
  const Recorded box;
  const auto reads_of = [](const Output& output) { return output.number("/io/data_bytes_read"); };
  const auto flat = box.with("");
  CHECK(flat.number("/loading/bytes_wanted") == 3 * 10 * 100 * 100 * 2);
  CHECK(reads_of(box.with("datasets: { image: { sieve: 64 KiB } }")) == reads_of(flat));

  // The real file's index counts as data, since the recorder cannot tell.
  const auto tiled = box.with("datasets: { '*.h5:im*': { chunk: [128, 128] } }");
  CHECK(reads_of(tiled) == about(reads_of(box.forerun("run p.yaml tiled.trace --json")), 0.02));
  CHECK(tiled.text("/recipes/0") == has("'/image:CHUNK=128x128' 'flat.h5'"));

  const auto narrow = box.with("files: { '*.h5': { stripe: { count: 1, size: 4 MiB } } }");
  CHECK(narrow.text("/recipes/0") == has("lfs setstripe -c 1 -S 4M"));
  CHECK(narrow.text("/limits") == has("of 4 targets in use"));

  CHECK(reads_of(box.with("datasets: { image: { stage: patches } }", with_scratch)) ==
        about(reads_of(flat) / 3, 0.1));
  CHECK(box.with("datasets: { image: { stage: files } }", with_scratch).number("/loading/bytes_staged") ==
        2048 + 1024 * 4096 * 2);
  CHECK(reads_of(box.with("datasets: { image: { shape: [100000, 100000] } }")) ==
        about(30.0 * 100 * 65536, 0.01));
  CHECK(box.with("datasets: { image: { count: 1000 } }").number("/io/metadata_calls") >
        flat.number("/io/metadata_calls") + 50);

  const auto longer = box.with("window: { steps: 3, of: 300 }");
  CHECK(longer.number("/loading/bytes_wanted") == 100 * flat.number("/loading/bytes_wanted"));
  CHECK(longer.number("/breakdown_s/io") == about(100 * flat.number("/breakdown_s/io"), 0.02));

  check_refused(box.with("datasets: { imag: { chunk: none } }"),
                {"w.yaml:2", "imag matches no dataset", "/image"});
  check_refused(box.with("files: { '*.tif': { tier: scratch } }"), {"*.tif matches no file"});
}

TEST_CASE("a what-if changes only its own dataset, and writes a growing dataset once") {
  const Sandbox box;
  box.write("p.yaml", with_storage(1));
  box.write("run.py", R"(
import h5py, numpy
with h5py.File("f.h5", "w") as file:
    log = file.create_dataset("log", (0, 512), "f4", maxshape=(None, 512), chunks=(16, 512))
    for step in range(40):
        log.resize(16 * (step + 1), 0)
        log[-16:] = 1
    for name in "ab":
        file[name] = numpy.ones((512, 512))
with h5py.File("f.h5") as file:
    for name in "abab":
        file[name][::4, ::4]
)");
  REQUIRE(box.shell("forerun trace record -o t -- /usr/bin/python3 run.py").status == 0);
  const auto with = [&](std::string_view change, const std::string& pointer) {
    return box.forerun(fmt::format("run p.yaml t --json --set workload.datasets.{}{}", change, with_scratch))
        .number(pointer);
  };
  const double written = with("log.stage=none", "/io/data_bytes_written");
  CHECK(with("log.chunk=[16,512]", "/io/data_bytes_written") == written);
  CHECK(with("log.chunk=[128,512]", "/io/data_bytes_written") == written);
  CHECK(with("a.stage=none", "/loading/bytes_wanted") == 4 * 128 * 128 * 8);
  CHECK(with("a.stage=patches", "/io/data_bytes_written") == written + 128 * 128 * 8);
  CHECK(with("a.stage=files --set workload.datasets.a.chunk=none", "/loading/bytes_staged") ==
        with("a.stage=files", "/loading/bytes_staged"));
  check_refused(box.forerun("run p.yaml t --set workload.datasets.a.shape=[50,50]"), {"lies outside"});
}

}  // namespace
}  // namespace forerun::test
