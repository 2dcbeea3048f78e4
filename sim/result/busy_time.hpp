// How long each user of a resource needs it. The one that needs it longest sets the limit.
#pragma once

#include <algorithm>
#include <vector>

#include "result/result.hpp"

namespace forerun::inline result {

class BusyTime {
 public:
  explicit BusyTime(Resource resource) : resource_(std::move(resource)) {}

  void add(std::size_t user, Seconds time) {
    if (user >= times_.size()) times_.resize(user + 1);
    times_[user] += time;
  }

  const Resource& resource() const { return resource_; }

  Bottleneck bottleneck() const {
    return {resource_, times_.empty() ? Seconds() : *std::max_element(times_.begin(), times_.end())};
  }

 private:
  Resource resource_;
  std::vector<Seconds> times_;
};

}  // namespace forerun::inline result
