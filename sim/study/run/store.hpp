// The predictions that a study's folder holds, one file for each, named by the fingerprint of its inputs.
// Processes that share a folder share the work: each claims a simulation with a lock, which ends with it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "study/spec/row.hpp"

namespace forerun::study {

class Store {
 public:
  // What `others` hold is copied in when it is asked for.
  Store(const std::filesystem::path& folder, std::vector<std::filesystem::path> others);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  std::optional<Prediction> find(const std::string& key) const;
  void keep(const std::string& key, const Prediction& prediction) const;

  // False while another process has it. On a file system without locks, always true.
  bool claim(const std::string& key) const;
  void release(const std::string& key) const;

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> others_;
  int locks_ = -1;
};

std::string encode(const Prediction& prediction);

// Empty if the text is damaged, or in a later format.
std::optional<Prediction> decode(std::string_view text);

}  // namespace forerun::study
