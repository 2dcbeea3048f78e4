#include "traces/dlio/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"

namespace forerun::traces::dlio {
namespace {

// DLIO's samples are random bytes. In CSV, a byte takes 2.57 digits and a comma on average. In a grey JPEG
// image at Pillow's default quality, a pixel takes 0.56 B.
constexpr double csv_bytes_per_value = 3.57;
constexpr double jpeg_bytes_per_pixel = 0.56;
constexpr double tfrecord_buffer = 262144;  // TensorFlow's default

// Returns the element size for NumPy's name of a type, which usually ends in its number of bits.
double element_size(const Settings& settings) {
  const std::string path = "dataset.record_element_type";
  const auto type = settings.word(path, "uint8");
  if (type == "bool" || type == "byte" || type == "ubyte") return 1;
  if (type == "half") return 2;
  if (type == "single") return 4;
  if (type == "double" || type == "float" || type == "int") return 8;
  for (const std::string_view family : {"uint", "int", "float", "complex"}) {
    const auto bits = type.starts_with(family) ? parse_number(type.substr(family.size())) : std::nullopt;
    if (bits && *bits >= 8 && std::fmod(*bits, 8) == 0) return *bits / 8;
  }
  settings.refuse(path, "is not a NumPy type that forerun knows", "write it as in uint8 or float32");
}

bool shuffles(const Settings& settings, const std::string& path) {
  const auto mode = settings.choice(path, "off", {"off", "seed", "random", "false", "true"});
  return mode != "off" && mode != "false";
}

}  // namespace

Reader::Reader(const Settings& settings, WorkloadYaml& yaml)
    : settings_(settings),
      format_(settings.choice("dataset.format", "tfrecord",
                              {"tfrecord", "hdf5", "csv", "npz", "npy", "jpeg", "png", "indexed_binary",
                               "mmap_indexed_binary", "synthetic"})),
      loader_(settings.choice("reader.data_loader",
                              settings.choice("framework", "tensorflow", {"tensorflow", "pytorch"}),
                              {"tensorflow", "pytorch", "dali", "native_dali", "synthetic"})),
      has_files_(format_ != "synthetic" && loader_ != "synthetic"),
      keeps_files_(reads_by_index() &&
                   settings.choice("reader.read_type", "on_demand", {"on_demand", "memory"}) == "memory"),
      is_direct_(settings.flag("reader.odirect", false)) {
  if (is_direct_ && format_ != "npz" && format_ != "npy")
    settings.refuse("reader.odirect", "is for the formats npz and npy; DLIO refuses it for " + format_);
  yaml.add_param("per_file", settings.number("dataset.num_samples_per_file", 1, 1));
  yaml.add_param("record", std::max(std::round(record_size(yaml)), 1.0));
}

// Without `record_dims`, DLIO makes `record_length_bytes` elements, whatever their type.
double Reader::record_size(WorkloadYaml& yaml) const {
  const auto dimensions = settings_.numbers("dataset.record_dims");
  const double elements = dimensions.empty()
                              ? settings_.number("dataset.record_length_bytes", 65536, 1)
                              : std::accumulate(dimensions.begin(), dimensions.end(), 1.0, std::multiplies());
  if (settings_.number("dataset.record_length_bytes_stdev", 0) > 0)
    yaml.add_note("Every sample is simulated with the mean size; record_length_bytes_stdev is ignored.");
  if (format_ == "hdf5" || format_ == "csv" || format_ == "npz") {
    const auto compression = settings_.word("dataset.compression", "none");
    if (compression != "none" && (format_ != "npz" || compression == "zip"))
      settings_.refuse("dataset.compression", "needs a ratio and a decode rate, which DLIO does not give",
                       "describe the samples as a dataset with a filter");
  }
  if (format_ == "jpeg") {
    yaml.add_note(
        fmt::format("A JPEG file of DLIO's random pixels takes {} B for each pixel.", jpeg_bytes_per_pixel));
    return elements * jpeg_bytes_per_pixel;
  }
  if (is_image()) return elements;
  if (format_ != "csv") return elements * element_size(settings_);
  if (settings_.word("dataset.record_element_type", "uint8") != "uint8")
    settings_.refuse("dataset.record_element_type",
                     "must be uint8 for CSV files, because forerun knows the text length of no other type");
  yaml.add_note(
      fmt::format("A CSV file of DLIO's random bytes takes {} B for each value.", csv_bytes_per_value));
  return elements * csv_bytes_per_value;
}

// An image file holds one image, however many samples DLIO takes from it.
std::string Reader::declaration(const Dataset& dataset) const {
  if (!has_files_) return {};
  return fmt::format("  {}: {{ count: {}, size: {}record{} }}\n", dataset.name, dataset.files,
                     is_image() ? "" : "per_file * ", is_direct_ ? ", cache: direct" : "");
}

// Returns how many samples' worth of bytes are read for each sample that is used.
std::string Reader::samples_read(const Dataset& dataset) const {
  // With fewer TFRecord files than ranks, each rank reads all files and keeps every n-th record.
  if (is_streamed())
    return loader_ == "tensorflow" ? fmt::format("if({} < ranks, ranks, 1)", dataset.files) : "1";
  if (!loads_whole_files()) return "1";
  if (reads_by_index() && !keeps_files_) return "per_file";
  // A file is loaded once by each worker that uses it. Workers that read by index take a rank's batches in
  // turn, and the others take equal ranges of its samples.
  const auto sharing_ranks = fmt::format("max(1, ranks / {})", dataset.files);
  if (reads_by_index())
    return fmt::format("min(per_file, {} * min({}, ceil(per_file / {} / {})))", sharing_ranks,
                       dataset.workers, sharing_ranks, dataset.batch);
  return fmt::format("min(per_file, max(1, ranks * {} / {}))", dataset.workers, dataset.files);
}

std::string Reader::load(const Dataset& dataset, const std::string& position,
                         const std::string& count) const {
  std::vector<std::string> steps;
  const auto file = fmt::format("file: {}, index: 'floor(({}) / per_file)'", dataset.name, position);
  if (has_files_) {
    const auto factor = samples_read(dataset);
    const auto samples = factor == "1" ? count : fmt::format("{} * {}", count, factor);
    const auto unit = is_image() ? "record / per_file" : "record";
    const double buffer =
        is_streamed() && loader_ == "tensorflow" ? settings_.number("reader.transfer_size", 0) : 0;
    const auto read = fmt::format(
        "read: {{ {0}, offset: 'floor(max(0, min(({1}) % per_file, per_file - {2})) * {3})', bytes: "
        "'round({2} * {3})'{4} }}",
        file, position, samples, unit,
        is_streamed() ? fmt::format(", call_size: {}", buffer > 0 ? buffer : tfrecord_buffer) : "");
    steps.push_back(keeps_files_ && loads_whole_files() ? fmt::format("{{ when: epoch == 0, {} }}", read)
                                                        : read);
    if (reads_by_index() && !keeps_files_ && format_ != "mmap_indexed_binary")
      steps.push_back(fmt::format("close: {{ {} }}", file));
  }
  // DLIO's readers of TFRecord files and of synthetic data do not preprocess.
  if (const double time =
          has_files_ && !is_streamed() ? settings_.duration("reader.preprocess_time").mean : 0;
      time > 0)
    steps.push_back(fmt::format("compute: {{ time: {} * {} }}", time, count));
  return fmt::format("[{}]", fmt::join(steps, ", "));
}

// Only PyTorch's loader can do without workers.
double Reader::workers() const {
  return std::max(settings_.number("reader.read_threads", 1), loader_ == "pytorch" ? 0.0 : 1.0);
}

// PyTorch's loader divides `prefetch_size` among its workers. A value of 0 selects PyTorch's default of 2.
double Reader::prefetched_batches() const {
  const double size = settings_.number("reader.prefetch_size", 2);
  if (loader_ != "pytorch") return std::max(size, 1.0);
  return size > 0 ? std::ceil(size / std::max(workers(), 1.0)) : 2;
}

// Since version 2.0.1, the loaders that read by index give each rank the same samples in the same order in
// every epoch, whatever the shuffle keys say. TFRecord files are shuffled only in memory.
bool Reader::is_shuffled() const {
  if (is_streamed() || !has_files_) return false;
  if (reads_by_index()) return settings_.is_for_old_version() && shuffles(settings_, "reader.sample_shuffle");
  if (loader_ == "native_dali") return shuffles(settings_, "reader.sample_shuffle");
  const bool has_one_sample = settings_.number("dataset.num_samples_per_file", 1) == 1;
  return has_one_sample && shuffles(settings_, "reader.file_shuffle");
}

}  // namespace forerun::traces::dlio
