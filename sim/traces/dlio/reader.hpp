// Models what DLIO's data loaders and format readers read for each sample.
#pragma once

#include "traces/dlio/settings.hpp"

namespace forerun::traces::dlio {

class Reader {
 public:
  // Defines the parameters `record`, which is a sample's size in its file, and `per_file`.
  Reader(const Settings& settings, WorkloadYaml& yaml);

  // One dataset, as expressions of the synthetic language.
  struct Dataset {
    std::string name;
    std::string files;
    std::string batch;
    std::string workers;
  };

  // Returns the dataset's entry under `files`. It is empty if the samples are not read from files.
  std::string declaration(const Dataset& dataset) const;

  // Returns the steps that load `count` samples from the one at `position` in the dataset, in YAML's flow
  // style.
  std::string load(const Dataset& dataset, const std::string& position, const std::string& count) const;

  // TFRecord files are streamed through a buffer, so there the samples of a batch are read together.
  bool is_streamed() const { return format_ == "tfrecord"; }

  double workers() const;
  double prefetched_batches() const;  // for each worker
  bool is_shuffled() const;

 private:
  double record_size(WorkloadYaml& yaml) const;
  std::string samples_read(const Dataset& dataset) const;
  bool is_image() const { return format_ == "jpeg" || format_ == "png"; }
  bool loads_whole_files() const {
    return is_image() || format_ == "npz" || format_ == "npy" || format_ == "csv";
  }
  bool reads_by_index() const { return !is_streamed() && (loader_ == "pytorch" || loader_ == "dali"); }

  const Settings& settings_;
  std::string format_;
  std::string loader_;
  bool has_files_;
  bool keeps_files_;  // a worker opens or loads each file once, and keeps it
  bool is_direct_;
};

}  // namespace forerun::traces::dlio
