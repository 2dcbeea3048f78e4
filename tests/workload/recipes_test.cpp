// Runs the commands that forerun prints through the real tools, and checks the files that they write.
#include "support/storage.hpp"

namespace forerun::test {
namespace {

class RecipeBox : public Sandbox {
 public:
  RecipeBox() { write("p.yaml", with_storage(1)); }

  // Predicts a workload that reads one element of a two-dimensional dataset with these keys.
  Output predict_dataset(std::string_view keys, std::string_view name = "d") const {
    write("w.yaml", fmt::format("ranks: 1\ndatasets:\n  '{1}': {{ element: 1, {0} }}\nsteps:\n"
                                "  - read_patch: {{ dataset: '{1}', at: [0, 0], shape: [1, 1] }}\n",
                                keys, name));
    return forerun("run p.yaml w.yaml --json");
  }

  // Runs a command that must succeed in silence, and returns its output.
  std::string output_of(const std::string& command) const {
    CAPTURE(command);
    const auto output = shell(command);
    CHECK(output.status == 0);
    CHECK(output.err == "");
    return output.out;
  }

  std::string images(const std::string& arguments) const {
    return output_of(
        fmt::format("{}/tests/record/programs/images.py {}", source_folder().string(), arguments));
  }

  // Runs a printed tiffcp command, and returns the description of its result.
  std::string converted_tiff(const Output& prediction) const {
    return output_of("rm -f new.tif\n" + prediction.text("/recipes/0") + "\ntiffinfo new.tif");
  }

  // Runs a printed h5repack command, checks that the data is unchanged, and describes these datasets.
  std::string repacked(const Output& prediction, const std::string& file, const std::string& datasets) const {
    output_of("set -e; rm -f new.h5\n" + prediction.text("/recipes/0") + "\nh5diff '" + file + "' new.h5");
    return images("show new.h5 " + datasets);
  }
};

std::string filter_named(std::string_view name) {
  return fmt::format("filter: {{ name: {}, ratio: 2, decode: 1 GB/s }}", name);
}

TEST_CASE("h5repack gives a dataset the printed chunks, filter and format, and leaves other datasets alone") {
  const RecipeBox box;
  box.images("make d.h5 512 512 d 'chunks=(32, 32), compression=\"gzip\", shuffle=True'");
  const std::string chunked = "chunk: [64, 128], ";
  for (const auto& [keys, expected] : std::vector<std::pair<std::string, std::string>>{
           {"chunk: none", "None [] earliest"},
           {chunked + "libver: earliest", "(64, 128) [] earliest"},
           {chunked + "libver: latest", "(64, 128) [] latest"},
           {chunked + filter_named("gzip"), "(64, 128) [1] earliest"},
           {chunked + filter_named("shuffle"), "(64, 128) [2] earliest"},
           {chunked + filter_named("fletcher32"), "(64, 128) [3] earliest"},
           {chunked + filter_named("szip"), "(64, 128) [4] earliest"},
           {chunked + filter_named("scaleoffset"), "(64, 128) [6] earliest"}}) {
    CAPTURE(keys);
    const auto prediction =
        box.predict_dataset("shape: [512, 512], chunk_cache: 4 MiB, chunk_slots: 101, " + keys);
    CHECK(box.repacked(prediction, "d.h5", "d other").starts_with(expected + "\n(4, 4) [] "));
    if (keys != "chunk: none")
      CHECK(box.images("h5py \"" + prediction.text("/recipes/1") + "\"") == "101 4194304 " + expected + "\n");
  }
}

TEST_CASE("a filter that needs a plugin, or that the tool lacks, is named beside the command") {
  const RecipeBox box;
  const std::string tiles = "shape: [512, 512], chunk: [64, 64], ";
  box.images("make d.h5 512 512 d");
  const auto lz4 = box.predict_dataset(tiles + filter_named("lz4"));
  CHECK(lz4.text("/recipes/0") == has("# needs the plugin for lz4"));
  CHECK(box.repacked(lz4, "d.h5", "d") == "(64, 64) [32004] earliest\n");
  const auto unknown = box.predict_dataset(tiles + filter_named("jpeg2000"));
  CHECK(unknown.text("/recipes/0") == has("# add the filter 'jpeg2000'"));
  CHECK(box.repacked(unknown, "d.h5", "d") == "(64, 64) [] earliest\n");
  box.images("make d.tif 512 512");
  const auto tiff = box.predict_dataset(tiles + "format: tiff, " + filter_named("jpeg2000"));
  CHECK(tiff.text("/recipes/0") == has("# add the filter 'jpeg2000'"));
  CHECK(box.converted_tiff(tiff) == has("Tile Width: 64"));
}

TEST_CASE("h5repack accepts the names of a recording's datasets, and keeps filters that a what-if keeps") {
  const RecipeBox box;
  box.write("read.py", "import h5py, sys\nh5py.File('-my scan.h5')[sys.argv[1]][:64, :64]\n");
  box.write("w.yaml",
            "trace: t.trace\ndatasets: { '*': { chunk: [16, 256], filter: { ratio: 2, decode: 1 GB/s } } }");
  for (const std::string name : {"'scans/left side/pixels'", "'scans/12:30,b'"}) {
    box.images("make '-my scan.h5' 512 512 " + name + " 'chunks=(32, 32), compression=9, shuffle=True'");
    box.output_of("forerun trace record -f -o t.trace -- /usr/bin/python3 read.py " + name);
    CHECK(box.repacked(box.forerun("run p.yaml w.yaml --json"), "./-my scan.h5", name) ==
          "(16, 256) [2, 1] earliest\n");
  }
}

TEST_CASE("tiffcp gives an image the printed tiles, strips and compression") {
  const RecipeBox box;
  box.images("make d.tif 500 300");
  for (const auto& [keys, layout, compression] : std::vector<std::array<std::string, 3>>{
           {"chunk: [32, 112]", "Tile Width: 112 Tile Length: 32", "None"},
           {"chunk: [1024, 1024]", "Tile Width: 1024 Tile Length: 1024", "None"},
           {"rows_per_strip: 7", "Rows/Strip: 7\n", "None"},
           {"chunk: none", "Rows/Strip: 27\n", "None"},
           {"chunk: [16, 16], " + filter_named("gzip"), "Tile Width: 16", "AdobeDeflate"},
           {"rows_per_strip: 900, " + filter_named("LZW"), "Rows/Strip: 500\n", "LZW"},
           {filter_named("jpeg"), "Rows/Strip: 32\n", "JPEG"},
           {filter_named("zstd"), "Rows/Strip: 27\n", "ZSTD"},
           {filter_named("lzma"), "Rows/Strip: 27\n", "LZMA"},
           {filter_named("lerc"), "Rows/Strip: 27\n", "LERC"},
           {filter_named("packbits"), "Rows/Strip: 27\n", "PackBits"}}) {
    CAPTURE(keys);
    const auto tags = box.converted_tiff(box.predict_dataset("format: tiff, shape: [500, 300], " + keys));
    CHECK(tags == has(layout));
    CHECK(tags == has("Compression Scheme: " + compression));
  }
}

TEST_CASE("tiles and strips that libtiff cannot write are refused with their place") {
  const RecipeBox box;
  const std::string tiff = "format: tiff, shape: [500, 300], ";
  check_refused(box.predict_dataset(tiff + "chunk: [100, 64]"), {"w.yaml:3", "multiples of 16", "112 x 64"});
  check_refused(box.predict_dataset(tiff + "chunk: [64, 8]"), {"w.yaml:3", "64 x 16"});
  check_refused(box.predict_dataset("format: tiff, shape: [500], chunk: [64]"), {"rows and columns"});
  check_refused(box.predict_dataset("format: tiff, shape: [64, 64, 3], chunk: [16, 16, 2]"), {"first two"});
  check_refused(box.predict_dataset(tiff + "rows_per_strip: 4, " + filter_named("jpeg")),
                {"w.yaml:3", "multiple of 8"});
}

TEST_CASE("tiffcp converts an image past its memory limit of 256 MiB") {
  const RecipeBox box;
  box.images("make d.tif 16400 16384");
  CHECK(box.converted_tiff(box.predict_dataset("format: tiff, shape: [16400, 16384], chunk: [256, 256]")) ==
        has("Tile Width: 256"));
  CHECK(box.output_of("od -An -tu1 -j2 -N1 new.tif") == has("42"));
}

// The real images have 8 GB, so their commands are run on smaller ones.
TEST_CASE("the commands for the shipped atlas workloads work, and ask for a BigTIFF") {
  const RecipeBox box;
  box.images("make section.tif 2100 4200");
  box.images("make section.h5 2100 4200 section");
  const auto atlas = [&](std::string_view format, std::string_view chunk) {
    return box.forerun(fmt::format(
        "run gpu-cluster atlas-{} --json --set workload.training.samples=16 --set workload.training.epochs=1 "
        "--set workload.datasets.section.chunk={}",
        format, chunk));
  };
  CHECK(box.converted_tiff(atlas("tiff", "none")) == has("Rows/Strip: 1\n"));
  CHECK(box.output_of("od -An -tu1 -j2 -N1 new.tif") == has("43"));
  CHECK(box.converted_tiff(atlas("tiff", "[16,4096]")) == has("Tile Width: 4096 Tile Length: 16"));
  CHECK(box.repacked(atlas("hdf5", "none"), "section.h5", "section") == "None [] earliest\n");
  CHECK(box.repacked(atlas("hdf5", "[2048,2048]"), "section.h5", "section") == "(2048, 2048) [] earliest\n");
}

std::string recipes_of(const std::string& settings, std::string_view model = "lustre") {
  const auto platform = plain_platform(1, "topology: star",
                                       fmt::format(R"(
storage:
  model: {}
  servers: 4
  target: {{ read: 1 GB/s, write: 1 GB/s }}
  pools: {{ flash: {{ targets_per_server: 1, read: 2 GB/s, write: 2 GB/s }} }}
)",
                                                   model));
  return predict(platform, steps(1, "write: { file: f, bytes: 4 MB }", "files: { f: " + settings + " }"))
      .text("/recipes");
}

TEST_CASE("lfs is given each pool, and a component without one does not inherit it") {
  CHECK(recipes_of("{ stripe: { pool: flash } }") == has("lfs setstripe -p 'flash' . "));
  CHECK(recipes_of("{ stripe: { count: 2, layout: [{ end: 1 MiB, pool: flash }, {}] } }") ==
        has("lfs setstripe -E 1M -c 2 -p 'flash' -E -1 -c 2 -p '' . "));
}

TEST_CASE("each file system gets only the command of its own tool") {
  const std::string stripes = "{ stripe: { count: 2, size: 512 KiB } }";
  CHECK(recipes_of(stripes, "beegfs")
            .starts_with("[\"beegfs-ctl --setpattern --chunksize=512k --numtargets=2 . "));
  CHECK(recipes_of(stripes, "beegfs") != has("lfs "));
  CHECK(recipes_of(stripes) != has("beegfs-ctl"));
}

TEST_CASE("lfs is told the default for a component that would inherit another's stripes") {
  CHECK(recipes_of("{ stripe: { layout: [{ end: 1 MiB, count: 1, size: 64 KiB }, { count: all }] } }") ==
        has("lfs setstripe -E 1M -c 1 -S 64K -E -1 -c -1 -S $(lfs getstripe -d -S .) . "));
  CHECK(recipes_of("{ stripe: { size: 2 MiB, layout: [{ end: 2 MiB, count: 1 }, {}] } }") ==
        has("lfs setstripe -E 2M -c 1 -S 2M -E -1 -c $(lfs getstripe -d -c .) -S 2M . "));
}

TEST_CASE("a striped directory is created before it gets its files' stripes, and only on Lustre") {
  const std::string striped = "{ directory: striped, stripe: { count: 2, size: 1 MiB } }";
  CHECK(recipes_of(striped).starts_with("[\"lfs setdirstripe -c -1 striped "));
  CHECK(recipes_of(striped) == has("lfs setstripe -c 2 -S 1M striped "));
  CHECK(recipes_of(striped, "gpfs") == "[]");
}

}  // namespace
}  // namespace forerun::test
