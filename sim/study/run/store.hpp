// The predictions in a study's folder. Each has a file, named by the fingerprint of its inputs. Processes
// that share a folder share the work: each claims a simulation with a lock, which is released when the
// process ends.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "study/spec/row.hpp"

namespace forerun::study {

class Store {
 public:
  // A prediction that is found in one of `other_folders` is copied into `folder`.
  Store(const std::filesystem::path& folder, std::vector<std::filesystem::path> other_folders);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  std::optional<Prediction> find(const std::string& key) const;
  void keep(const std::string& key, const Prediction& prediction) const;

  // Returns false while another process holds the claim. On a file system without locks, it always returns
  // true.
  bool claim(const std::string& key) const;
  void release(const std::string& key) const;

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> other_folders_;
  int locks_ = -1;
};

std::string encode(const Prediction& prediction);

// Returns nothing if the text is damaged, or if it has a later format.
std::optional<Prediction> decode(std::string_view text);

}  // namespace forerun::study
