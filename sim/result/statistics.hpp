// Named values that models report about a run. JSON, the terminal, HTML reports and sweeps iterate over them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace forerun::inline result {

// A model declares each of its statistics as an `inline constexpr` variable, whose address identifies it.
struct Statistic {
  enum class Unit : std::uint8_t { count, bytes, seconds, ratio, text };
  enum class Combination : std::uint8_t { sum, maximum };

  std::string_view
      name;  // The path in JSON, such as "io.data_reads". A statistic without a name is internal.
  Unit unit = Unit::count;
  bool is_counter = false;  // It grows with each repetition of a loop, so fast-forwarding extrapolates it.
  std::string_view column;  // If a column name is given, the results of sweeps have that column.
  std::string_view title;   // If a title is given, the terminal and the HTML report show the value.
  Combination across_jobs = Combination::sum;
};

class Statistics {
 public:
  struct Entry {
    const Statistic* statistic;
    double value = 0;
    std::string text;
    // Whether the statistic applies to this run. Only JSON lists those that do not, so that its keys are
    // fixed.
    bool is_relevant = false;
  };

  void add(const Statistic& statistic, double value) { add(statistic, value, value != 0); }
  void add(const Statistic& statistic, double value, bool is_relevant);
  void set_text(const Statistic& statistic, std::string text);

  // Returns 0 for a statistic that no model has reported.
  double operator[](const Statistic& statistic) const;
  std::string text_of(const Statistic& statistic) const;

  // In the order in which they were first reported.
  std::vector<Entry> entries;

 private:
  Entry& entry_of(const Statistic& statistic);
};

// With its unit, as in "1.5 GB".
std::string value_text(const Statistics::Entry& entry);

}  // namespace forerun::inline result
