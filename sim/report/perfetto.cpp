#include "report/perfetto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace forerun::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int periods = 256;
constexpr std::size_t busiest_shown = 4;

// Viewers group tracks by process, so each group of tracks is written as a process.
enum class Group : std::uint8_t { ranks = 1, gpus, links, storage };

// Viewers store whole nanoseconds. Rounding here keeps neighbouring slices from overlapping there.
std::int64_t nanoseconds(Seconds time) {
  return std::llround(std::min(time.value() * 1e9, 9e18));
}

double microseconds(std::int64_t count) {
  return static_cast<double>(count) / 1e3;
}

class Writer {
 public:
  void name(Group group, const std::string& text) {
    add({{"ph", "M"}, {"name", "process_name"}, {"pid", group}, {"args", {{"name", text}}}});
  }

  void tracks(Group group, const Timeline::Tracks& track_map) {
    for (const auto& [key, track] : track_map) {
      ++thread_;
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", group},
           {"tid", thread_},
           {"args", {{"name", track.name}}}});
      for (const auto& span : track.slices) slice(group, span);
    }
  }

  void counter(Group group, const std::string& title, const Load& load, double instances, Seconds end) {
    auto shares = load.shares(end, periods);
    shares.push_back(0);
    double previous_percent = -1;
    for (int i = 0; i <= periods; ++i) {
      const double percent = std::round(1000 * std::min(shares[i] / instances, 1.0)) / 10;
      if (std::exchange(previous_percent, percent) == percent) continue;
      add({{"ph", "C"},
           {"name", title},
           {"pid", group},
           {"ts", microseconds(nanoseconds(end * i / periods))},
           {"args", {{"% busy", percent}}}});
    }
  }

  void memory(const MemoryLevel& level) {
    add({{"ph", "C"},
         {"name", "memory of the fullest rank"},
         {"pid", Group::gpus},
         {"ts", microseconds(nanoseconds(level.time))},
         {"args",
          {{"live", level.live.value()},
           {"reserved", level.reserved.value()},
           {"largest hole", level.largest_hole.value()}}}});
  }

  std::string text() const { return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + events_ + "\n]}\n"; }

 private:
  void slice(Group group, const Slice& span) {
    const auto main_category =
        std::ranges::max(Breakdown::categories, {}, [&](Category category) { return span.times[category]; });
    auto details = Json::object();
    if (span.operations == 1)
      details["at"] = std::filesystem::path(to_string(span.where)).filename().string();
    if (span.operations > 1) details["operations"] = span.operations;
    for (const auto category : Breakdown::categories) {
      if (span.operations > 1 && span.times[category] > Seconds())
        details[std::string(name_of(category))] = to_string(span.times[category]);
    }
    add({{"ph", "X"},
         {"name",
          span.operations == 1 ? std::string(span.name) : fmt::format("mostly {}", name_of(main_category))},
         {"cat", name_of(main_category)},
         {"pid", group},
         {"tid", thread_},
         {"ts", microseconds(nanoseconds(span.from))},
         {"dur", microseconds(nanoseconds(span.to) - nanoseconds(span.from))},
         {"args", details}});
  }

  void add(const Json& event) {
    events_ += (events_.empty() ? "" : ",\n") + event.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  std::string events_;
  int thread_ = 100;  // above the numbers of the groups
};

}  // namespace

std::string to_perfetto(const Result& result, const Timeline& timeline) {
  Writer writer;
  writer.name(Group::ranks, result.ranks > Timeline::max_ranks_shown
                                ? "Ranks, a sample of " + format_integer(result.ranks)
                                : "Ranks");
  writer.name(Group::gpus, "GPUs");
  writer.name(Group::links, "Links");
  writer.name(Group::storage, "Storage");
  writer.tracks(Group::ranks, timeline.threads());
  writer.tracks(Group::gpus, timeline.gpus());
  for (const auto& level : timeline.fullest_memory()) writer.memory(level);
  if (result.time == Seconds()) return writer.text();

  for (const auto category : Breakdown::categories) {
    const auto& load = timeline.activity(category);
    if (load.total() > Seconds())
      writer.counter(Group::ranks, fmt::format("all ranks: {}", name_of(category)), load, result.ranks,
                     result.time);
  }
  for (const auto& [name, kind] : timeline.busiest_equipment()) {
    const auto group = kind->subsystem.category == Category::io ? Group::storage : Group::links;
    writer.counter(group, fmt::format("{}: mean of {}", name, format_integer(kind->used)), kind->all,
                   static_cast<double>(kind->used), result.time);
    std::vector<const Load*> loads;
    loads.reserve(kind->first_used.size());
    for (const auto& [number, load] : kind->first_used) loads.push_back(&load);
    std::ranges::stable_sort(loads, std::greater(), &Load::total);
    for (std::size_t i = 0; i < std::min(loads.size(), busiest_shown) && kind->used > 1; ++i) {
      writer.counter(group, fmt::format("{}: no. {} by load", name, i + 1), *loads[i], 1, result.time);
    }
  }
  return writer.text();
}

}  // namespace forerun::report
