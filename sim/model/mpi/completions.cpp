#include "model/mpi/completions.hpp"

namespace forerun::model {

void Completions::add(Request& request, Label label, Position position) {
  request.waiter = this;
  places_[&request] = {label, position};
  ++by_label_[label].open;
  ++all_.open;
  if (request.is_done) add_done(request, {label, position});
}

void Completions::remove(Request& request) {
  request.waiter = nullptr;
  const auto [label, position] = places_.extract(&request).mapped();
  for (Group* group : {&by_label_.at(label), &all_}) {
    --group->open;
    group->done.erase({request.done_at, position});
  }
  if (by_label_.at(label).open == 0) by_label_.erase(label);
}

std::vector<const Completions::Group*> Completions::groups(std::span<const Label> labels) const {
  if (labels.empty()) return {&all_};
  std::vector<const Group*> matching_groups;
  for (const Label label : labels) {
    if (const auto group = by_label_.find(label); group != by_label_.end())
      matching_groups.push_back(&group->second);
  }
  return matching_groups;
}

void Completions::request_done(Request& request) {
  const Place place = places_.at(&request);
  add_done(request, place);
  listener_(place.label, request);
}

void Completions::add_done(const Request& request, Place place) {
  for (Group* group : {&by_label_.at(place.label), &all_})
    group->done.emplace(request.done_at, place.position);
}

}  // namespace forerun::model
