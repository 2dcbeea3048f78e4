#include "traces/kineto/profile_reader.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "traces/kineto/annotations.hpp"
#include "traces/kineto/damaged_json.hpp"
#include "traces/profiles/json_text.hpp"
#include "traces/profiles/shapes.hpp"

namespace forerun::traces::kineto {
namespace {

using namespace profiles;
using Value = simdjson::simdjson_result<simdjson::dom::element>;

constexpr double max_number = 0x1p62;
// This is eleven days in microseconds. A longer duration is the difference to a time stamp that was never
// set.
constexpr double max_event_length = 1e12;
// A profile whose other events start within this many microseconds of 0 counts its time from its start.
constexpr double near_zero = 5e5;
constexpr std::string_view expected_source = "forerun reads what torch.profiler's export_chrome_trace writes";

enum class EventKind : std::uint8_t {
  kernel,
  copy,
  fill,
  synchronisation,
  call,
  host_operator,
  python_call,
  gpu_annotation,
  profiler_span,
  other
};

// The categories of Kineto's first versions are "Kernel", "Memcpy", "Memset", "Runtime" and "Operator".
EventKind parse_category(std::string_view category_name) {
  using enum EventKind;
  const auto category = lower_case(category_name);
  if (category == "kernel") return kernel;
  if (category.ends_with("memcpy")) return copy;
  if (category.ends_with("memset")) return fill;
  if (category == "cuda_sync") return synchronisation;
  if (category.ends_with("runtime") || category.ends_with("_driver")) return call;
  if (category == "cpu_op" || category == "operator") return host_operator;
  if (category == "python_function") return python_call;
  if (category == "gpu_user_annotation") return gpu_annotation;
  return category == "trace" ? profiler_span : other;
}

bool is_on_gpu(EventKind kind) {
  return kind == EventKind::kernel || kind == EventKind::copy || kind == EventKind::fill;
}

bool is_replayed(EventKind kind) {
  return is_on_gpu(kind) || kind == EventKind::call;
}

std::string_view name_of(EventKind kind) {
  return is_on_gpu(kind) ? "a GPU operation" : kind == EventKind::call ? "a CUDA call" : "an event";
}

std::string text_of(Value value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? std::string(text) : "";
}

// Some versions write numbers in quotes.
double number_of(Value value, double default_value = 0) {
  double number = 0;
  if (value.get(number) != simdjson::SUCCESS) number = parse_number(text_of(value)).value_or(HUGE_VAL);
  return std::abs(number) < max_number ? number : default_value;
}

std::int64_t int64_of(Value value, double default_value = 0) {
  return static_cast<std::int64_t>(number_of(value, default_value));
}

int int_of(Value value, double default_value = 0) {
  return static_cast<int>(std::clamp<double>(number_of(value, default_value), -1, max_ranks));
}

std::vector<Value> list_items(Value value) {
  std::vector<Value> items;
  if (simdjson::dom::array list; value.get(list) == simdjson::SUCCESS) {
    for (auto item : list) items.emplace_back(simdjson::dom::element(item));
  }
  return items;
}

std::int64_t operator_id(Value args) {
  return int64_of(args["External id"], number_of(args["external id"]));
}

// Divides the bytes in the proportions of a list of split sizes. Returns nothing if PyTorch has shortened it.
std::vector<Bytes> parse_blocks(std::string splits, Bytes bytes) {
  std::vector<Bytes> blocks;
  for (const auto word : split_list(splits)) {
    const auto number = parse_number(word);
    if (!number || *number < 0 || *number > max_number) return {};
    blocks.emplace_back(*number);
  }
  const Bytes sum = std::accumulate(blocks.begin(), blocks.end(), Bytes());
  for (auto& block : blocks)
    block = sum > Bytes() ? Bytes(std::round(bytes.value() * (block / sum))) : Bytes();
  return blocks;
}

std::vector<double> parse_extents(Value list) {
  std::vector<double> extents;
  for (const auto& extent : list_items(list)) extents.push_back(std::clamp(number_of(extent), 0.0, 1e12));
  return extents;
}

// The dimensions of a list of tensors are a list of lists. A tensor of impossible size is left without a
// type.
std::vector<Input> parse_inputs(Value args) {
  const auto types = list_items(args["Input type"]);
  const auto values = list_items(args["Concrete Inputs"]);
  std::vector<Input> inputs;
  for (const auto& dimensions : list_items(args["Input Dims"])) {
    Input input{.type = inputs.size() < types.size() ? text_of(types[inputs.size()]) : "",
                .shape = parse_extents(dimensions),
                .value = inputs.size() < values.size() ? text_of(values[inputs.size()]) : ""};
    for (const auto& tensor : list_items(dimensions)) {
      if (tensor.is_array()) input.listed_elements += Input{.shape = parse_extents(tensor)}.elements();
    }
    inputs.push_back(input.elements() + input.listed_elements < max_number ? std::move(input) : Input());
  }
  return inputs;
}

// PyTorch shortens a long list of ranks to its first ranks, "..." and in newer versions its last rank. Such a
// list is continued to `size` ranks if all that it shows is evenly spaced.
std::vector<Rank> parse_rank_list(std::string text, int size) {
  const auto words = split_list(text);
  const auto shown = static_cast<std::size_t>(std::ranges::find(words, "...") - words.begin());
  std::vector<Rank> ranks;
  for (std::size_t i = 0; i < shown; ++i) {
    const auto number = parse_number(words[i]);
    if (!number || std::abs(*number) > max_ranks) return {};
    ranks.push_back(static_cast<Rank>(*number));
  }
  if (shown == words.size()) return ranks;
  const Rank stride = shown < 2 ? 0 : ranks[1] - ranks[0];
  const auto is_uneven = [&](Rank one, Rank next) { return next - one != stride; };
  if (stride <= 0 || std::ranges::adjacent_find(ranks, is_uneven) != ranks.end()) return {};
  while (std::ssize(ranks) < size && ranks.back() < max_ranks) ranks.push_back(ranks.back() + stride);
  if (shown + 1 < words.size() && parse_number(words.back()) != ranks.back()) return {};
  return ranks;
}

// The metadata that an event gives about its process group. More metadata may follow the events in the file.
struct GroupMetadata {
  std::string name;
  std::string listed;
  int size = 0;
  int first = 0;
  int stride = 0;

  auto operator<=>(const GroupMetadata&) const = default;
};

class Reader {
 public:
  Reader(const std::filesystem::path& path, Profile& profile, TraceWarnings& trace_warnings)
      : source_(Source::keep({.name = path.string(), .kind = Source::Kind::events})),
        profile_(profile),
        trace_warnings_(trace_warnings) {}

  // Returns false if the text is not JSON.
  bool read_event(const std::string& text) {
    const Value event = parser_.parse(text);
    if (event.error() != simdjson::SUCCESS) return false;
    const Location where{source_, ++events_};
    if (number_of(event["ts"], 1) <= 0 && text_of(event["ph"]) == "X") {
      at_zero_.emplace_back(text, where);
    } else {
      read_event(event, where);
    }
    return true;
  }

  // An event that the replay uses is repaired, and any other is skipped. The profile is refused if a launch
  // or GPU operation is beyond repair, or if the text does not show what kind of event it is.
  void read_damaged(const std::string& text, std::size_t line) {
    const auto where = Location::at(profile_.where.source, line, 0);
    const auto phases = find_string_values(text, "ph");
    const auto categories = find_string_values(text, "cat");
    const auto kind = categories.empty() ? EventKind::other : parse_category(categories.front());
    if (phases.size() == 1 && kind != EventKind::other && kind != EventKind::python_call &&
        read_event(repair_json(text))) {
      trace_warnings_.add(name_of(kind),
                          "is not valid JSON, and is read without its invalid characters and values", where);
    } else if (phases.size() == 1 && !is_replayed(kind)) {
      trace_warnings_.add("an event", "is not valid JSON, and is skipped; the replay does not need it",
                          where);
      ++events_;
    } else {
      throw InputError(where, fmt::format("the event that starts here is not JSON: {}",
                                          simdjson::error_message(parser_.parse(text).error())));
    }
  }

  void finish_reading(const std::string& text) {
    read_events_at_zero();
    Value root = parser_.parse(text);
    if (root.error() != simdjson::SUCCESS) root = parser_.parse(repair_json(text));
    if (root.error() != simdjson::SUCCESS)
      throw InputError(profile_.where,
                       fmt::format("the profile is cut short, or not JSON outside of its events: {}",
                                   simdjson::error_message(root.error())));
    if (!profile_.last && root["nodes"].error() == simdjson::SUCCESS)
      throw InputError(profile_.where, "this is an execution trace of PyTorch, which holds no times",
                       expected_source);
    if (events_ > 0 && !has_kineto_events_ && root["schemaVersion"].error() != simdjson::SUCCESS)
      throw InputError(
          profile_.where,
          "this is a Chrome trace with none of Kineto's events, as from another profiler or from "
          "PyTorch's legacy autograd profiler",
          expected_source);
    if (!profile_.last) throw InputError(profile_.where, "the profile has no events", expected_source);
    read_metadata(root);
    for (const auto& [metadata, group] : groups_) group->members = resolve_members(metadata);
  }

 private:
  void read_metadata(Value root) {
    for (const auto& device : list_items(root["deviceProperties"]))
      profile_.devices[int64_of(device["id"])] = text_of(device["name"]);
    const Value job = root["distributedInfo"];
    if (std::max(number_of(job["world_size"]), number_of(job["rank"]) + 1) > max_ranks)
      throw InputError(profile_.where, "distributedInfo exceeds the limit of 16,777,216 ranks");
    if (const int rank = int_of(job["rank"], -1); rank >= 0) profile_.rank = rank;
    profile_.ranks = std::max(int_of(job["world_size"]), profile_.rank.value_or(0) + 1);
    for (const auto& group : list_items(job["pg_config"])) {
      auto& members = configured_members_[text_of(group["pg_name"])];
      members = parse_rank_list(text_of(group["ranks"]), int_of(group["pg_size"]));
      for (const auto& member : list_items(group["ranks"])) members.push_back(int_of(member));
      profile_.configured_groups.push_back({text_of(group["pg_name"]), members});
    }
  }

  // CUPTI gives the time stamp 0 to an event whose time it lost. Such events are skipped if the others start
  // further from 0 than the profile is long; otherwise 0 is the real start of the profile.
  void read_events_at_zero() {
    const bool are_lost =
        profile_.last &&
        profile_.origin > std::max(near_zero, profile_.last->start + profile_.last->length - profile_.origin);
    for (const auto& [text, where] : at_zero_) {
      const Value event = parser_.parse(text);
      if (!are_lost) {
        read_event(event, where);
      } else if (const auto kind = parse_category(text_of(event["cat"])); kind != EventKind::profiler_span) {
        trace_warnings_.add(name_of(kind), "has lost its time stamp, and is skipped", where);
      }
    }
  }

  void read_event(Value event, const Location& where) {
    const auto kind = parse_category(text_of(event["cat"]));
    const Value args = event["args"];
    const Stamp stamp{number_of(event["ts"]), number_of(event["dur"], -1)};
    const auto name = text_of(event["name"]);
    constexpr std::int64_t cuda_device_type = 1;
    if (name == "[memory]" && int64_of(args["Device Type"]) == cuda_device_type)
      profile_.memory.add({{{},
                            int64_of(args["Addr"]),
                            Bytes(number_of(args["Bytes"])),
                            Bytes(number_of(args["Total Allocated"])),
                            where},
                           {stamp.start}});
    // The profiler's own span covers its warm-up too.
    if (text_of(event["ph"]) != "X" || kind == EventKind::profiler_span) return;
    has_kineto_events_ |= kind != EventKind::other;
    if (is_replayed(kind) &&
        (event["ts"].error() != simdjson::SUCCESS || event["dur"].error() != simdjson::SUCCESS))
      throw InputError(where, "this event has no start or no duration");
    if (number_of(event["ts"], HUGE_VAL) == HUGE_VAL || stamp.length < 0 || stamp.length > max_event_length)
      return trace_warnings_.add(
          name_of(kind), "has no valid start or end, as when the profiler stops during it, and is skipped",
          where);

    const auto correlation = int64_of(args["correlation"]);
    profile_.include(
        stamp, !is_on_gpu(kind) && kind != EventKind::synchronisation && kind != EventKind::gpu_annotation);
    if (kind == EventKind::host_operator) profile_.operator_stamps.add(stamp);
    if (kind == EventKind::python_call) profile_.python_stamps.add(stamp);
    if (is_on_gpu(kind)) {
      profile_.used_devices.insert(int64_of(args["device"]));
      profile_.activities.add({{{},
                                kind == EventKind::kernel ? Activity::Kind::kernel
                                : kind == EventKind::copy ? Activity::Kind::copy
                                                          : Activity::Kind::fill,
                                std::max(int_of(args["stream"]), 0),
                                profile_.intern(name),
                                correlation,
                                operator_id(args),
                                Bytes(std::max(number_of(args["bytes"]), 0.0)),
                                parse_communication(args),
                                where},
                               stamp});
    } else if (kind == EventKind::synchronisation) {
      profile_.states_synchronisations = true;
      profile_.synchronisations.add({correlation, int_of(args["stream"], -1),
                                     int_of(args["wait_on_stream"], -1),
                                     int64_of(args["wait_on_cuda_event_record_corr_id"], -1)});
    } else if (kind == EventKind::call) {
      profile_.calls.add({{{}, profile_.intern(name), int64_of(event["tid"]), correlation, where}, stamp});
    } else if (kind == EventKind::host_operator || (kind == EventKind::other && name.starts_with("nccl:"))) {
      add_operator(name, event, stamp, where);
    }
  }

  // An operator without an id gets a negative one, which no kernel states.
  void add_operator(const std::string& name, Value event, Stamp stamp, const Location& where) {
    const Value args = event["args"];
    const auto inputs = parse_inputs(args);
    Operator added{operator_id(args), int64_of(event["tid"]), estimate_work(name, inputs),
                   parse_communication(args)};
    if (added.operation == 0) added.operation = -std::int64_t{where.line};
    if (added.work.flops == Flops()) added.work.flops = Flops(std::max(number_of(args["flops"]), 0.0));
    auto& call = added.communication;
    if (call.group == nullptr) call = communication_of_operator(name, inputs);
    call.name = profile_.intern(call.name);
    call.is_model_parallel = is_tensor_parallel(name);
    if (!inputs.empty() || call.group != nullptr || call.is_model_parallel)
      profile_.operators.add({added, stamp});
  }

  Communication parse_communication(Value args) {
    const auto name = text_of(args["Collective name"]);
    if (name.empty()) return {};
    const GroupMetadata metadata{text_of(args["Process Group Name"]), text_of(args["Process Group Ranks"]),
                                 int_of(args["Group size"]), int_of(args["Global rank start"], -1),
                                 int_of(args["Global rank stride"])};
    Group*& group = groups_[metadata];
    if (group == nullptr) group = &profile_.groups.emplace_back(Group{metadata.name});
    const Bytes element = size_of_type(text_of(args["dtype"]));
    const Bytes sent = element * std::max(number_of(args["In msg nelems"]), 0.0);
    return {.name = profile_.intern(name),
            .group = group,
            .bytes = std::max(sent, element * number_of(args["Out msg nelems"])),
            .peer = std::max(int_of(args["Dst Rank"], -1), int_of(args["Src Rank"], -1)),
            .blocks = profile_.intern(parse_blocks(text_of(args["In split size"]), sent))};
  }

  std::vector<Rank> resolve_members(const GroupMetadata& metadata) const {
    auto members = parse_rank_list(metadata.listed, metadata.size);
    if (const auto configured = configured_members_.find(metadata.name);
        std::ssize(members) != metadata.size && configured != configured_members_.end())
      members = configured->second;
    if (std::ssize(members) == metadata.size) return members;
    const bool is_world = metadata.size == profile_.ranks;
    const std::int64_t first = is_world ? 0 : metadata.first;
    const std::int64_t stride = is_world ? 1 : metadata.stride;
    members.clear();
    for (int i = 0; i < metadata.size && first >= 0 && stride > 0 && first + i * stride < max_ranks; ++i)
      members.push_back(static_cast<Rank>(first + i * stride));
    return members;
  }

  const Source* source_;
  Profile& profile_;
  TraceWarnings& trace_warnings_;
  simdjson::dom::parser parser_;
  std::uint32_t events_ = 0;
  bool has_kineto_events_ = false;
  std::vector<std::pair<std::string, Location>> at_zero_;  // events that start at 0, which are read last
  std::map<GroupMetadata, Group*> groups_;
  std::map<std::string, std::vector<Rank>> configured_members_;
};

}  // namespace

void read_profile(const std::filesystem::path& path, Profile& profile, TraceWarnings& trace_warnings) {
  Reader reader(path, profile, trace_warnings);
  reader.finish_reading(
      stream_events(path, "traceEvents",
                    {[&](const std::string& text) { return reader.read_event(text); },
                     [&](const std::string& text, std::size_t line) { reader.read_damaged(text, line); }}));
}

}  // namespace forerun::traces::kineto
