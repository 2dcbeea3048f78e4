#include "platform/calibrated.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace forerun::inline platform {
namespace {

constexpr Range fraction{0, 100};
constexpr Parameter<double> communication{
    "error.communication", no_default,
    "Relative error of communication time: 90% of predictions are right within a factor of 1 + this value",
    fraction};
constexpr Parameter<double> compute{
    "error.compute", no_default,
    "Relative error of CPU compute time: 90% of predictions are right within a factor of 1 + this value",
    fraction};
constexpr Parameter<double> gpu{
    "error.gpu", no_default,
    "Relative error of GPU time: 90% of predictions are right within a factor of 1 + this value", fraction};
constexpr Parameter<double> io{
    "error.io", no_default,
    "Relative error of file I/O time: 90% of predictions are right within a factor of 1 + this value",
    fraction};
constexpr Parameter<double> drift{"drift", no_default,
                                  "Growth of the communication error with each doubling of the node count "
                                  "beyond the measured one; 0 by default",
                                  fraction};
constexpr Parameter<int> calibrated_nodes{"nodes", no_default,
                                          "Largest node count on which communication was measured", Range{1}};
constexpr Parameter<Node> measured{
    "measured", no_default,
    "Measured ranges of bytes, nodes and ranks_per_node, for each model and kind of operation"};
constexpr Parameter<int> ranks_per_node{
    "ranks_per_node", no_default,
    "Largest number of ranks per node that was measured; ignored if the key measured is given", Range{1}};
constexpr Parameter<Bytes> largest_message{
    "largest_message", no_default,
    "Largest message size that was measured; ignored if the key measured is given"};
constexpr Parameter<std::string> collectives{
    "collectives", no_default,
    "Collectives that were measured, separated by spaces, with nccl for all of NCCL's; or none, or "
    "nccl-only; ignored if the key measured is given"};
constexpr Parameter<Bandwidth> link_bandwidth{
    "link_bandwidth", no_default, "Network link bandwidth of the machine that was measured", positive};
constexpr Parameter<std::string> borrowed_from{
    "borrowed_from", no_default,
    "Name of the machine that was measured, if the calibration comes from another machine"};

// Each of these keys takes a minimum and a maximum.
constexpr Parameter<Bytes> range_of_bytes{"bytes", no_default, ""};
constexpr Parameter<double> range_of_nodes{"nodes", no_default, ""};
constexpr Parameter<double> range_of_ranks{"ranks_per_node", no_default, ""};
const Schema range_schema{"", "", "", {range_of_bytes, range_of_nodes, range_of_ranks}};

template <class T>
Span<T> read_span(const Section& range, const Parameter<T>& key) {
  Span<T> span;
  if (!range.has(key)) return span;
  for (const T value : range.get_list(key)) span.add(value);
  return span;
}

std::map<std::string, MeasuredRange> read_ranges(const Section& models) {
  std::map<std::string, MeasuredRange> ranges;
  for (const auto& model : models.node().children) {
    const auto kinds = models.child(model.key);
    for (const auto& kind : kinds.node().children) {
      const auto range = kinds.child(kind.key).expect({&range_schema});
      ranges[model.key + "." + kind.key] = {read_span(range, range_of_bytes),
                                            read_span(range, range_of_nodes),
                                            read_span(range, range_of_ranks)};
    }
  }
  return ranges;
}

// Without the key `measured`, the section gives only upper bounds, and only for communication.
std::map<std::string, MeasuredRange> read_upper_bounds(const Section& section) {
  MeasuredRange range;
  if (section.has(largest_message)) range.bytes = {Bytes(), section.get(largest_message)};
  if (section.has(calibrated_nodes)) range.nodes = {1, static_cast<double>(section.get(calibrated_nodes))};
  if (section.has(ranks_per_node))
    range.ranks_per_node = {1, static_cast<double>(section.get(ranks_per_node))};
  std::map<std::string, MeasuredRange> ranges;
  for (const auto& error : {compute, gpu, io}) {
    if (section.has(error)) ranges[std::string(error.name.substr(error.name.find('.') + 1)) + ".all"];
  }
  if (!section.has(collectives)) {
    if (section.has(communication)) ranges["mpi.all"] = ranges["nccl.all"] = range;
    return ranges;
  }
  const auto names = section.get(collectives);
  std::vector<std::string_view> words;
  split_words(names, words);
  if (std::ranges::count(words, "nccl-only") == 0) ranges["mpi.messages"] = range;
  for (const auto word : words) {
    if (word != "none") ranges[word.starts_with("nccl") ? "nccl.all" : fmt::format("mpi.{}", word)] = range;
  }
  return ranges;
}

}  // namespace

const Schema calibration_schema{
    "calibration",
    "platform.calibration",
    "Prediction errors and measured ranges; written by calibrate fit",
    {communication, compute, gpu, io, drift, calibrated_nodes, measured, ranks_per_node, largest_message,
     collectives, link_bandwidth, borrowed_from}};

std::optional<CalibrationInfo> read_calibrated(const Section& platform) {
  const auto section = platform.child("calibration").expect({&calibration_schema});
  if (!section.exists()) return std::nullopt;
  CalibrationInfo info{.drift = section.get_if_given(drift).value_or(0),
                       .nodes = section.get_if_given(calibrated_nodes),
                       .measured = section.has(measured) ? read_ranges(section.child(measured.name))
                                                         : read_upper_bounds(section),
                       .link_bandwidth = section.get_if_given(link_bandwidth),
                       .borrowed_from = section.get_if_given(borrowed_from).value_or("")};
  for (const auto& error : {communication, compute, gpu, io}) {
    if (section.has(error))
      info.errors.emplace(error.name.substr(error.name.find('.') + 1), section.get(error));
  }
  return info;
}

const MeasuredRange* CalibrationInfo::range_of(const std::string& operation) const {
  auto found = measured.find(operation);
  if (found == measured.end()) found = measured.find(operation.substr(0, operation.find('.')) + ".all");
  return found == measured.end() ? nullptr : &found->second;
}

bool CalibrationInfo::has_measured(const std::string& model) const {
  return std::ranges::any_of(measured,
                             [&](const auto& entry) { return entry.first.starts_with(model + "."); });
}

Node to_node(const std::map<std::string, MeasuredRange>& ranges) {
  auto tree = Node::map();
  for (const auto& [operation, range] : ranges) {
    auto spans = Node::map();
    const auto add = [&](const Declaration& key, double low, double high, std::string_view unit) {
      const auto end = [&](double value) { return Node::scalar(fmt::format("{:.0f}{}", value, unit)); };
      if (low <= high) spans.set(key.name, {.kind = Node::Kind::list, .children = {end(low), end(high)}});
    };
    add(range_of_bytes, range.bytes.low.value(), range.bytes.high.value(), " B");
    add(range_of_nodes, range.nodes.low, range.nodes.high, "");
    add(range_of_ranks, range.ranks_per_node.low, range.ranks_per_node.high, "");
    tree.set(operation, spans);
  }
  return tree;
}

}  // namespace forerun::inline platform
