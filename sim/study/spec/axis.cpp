#include "study/spec/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::study {
namespace {

constexpr Parameter<Node> from{"from", required,
                               "First value of the range; all values are written in its unit"};
constexpr Parameter<Node> to{"to", required, "Last value of the range, or a bound that no value passes"};
constexpr Parameter<Node> step{"step", no_default, "Difference between consecutive values"};
constexpr Parameter<double> factor{"factor", no_default, "Ratio between consecutive values", positive};
constexpr Parameter<int> count{"count", no_default, "Number of values, including both ends",
                               Range{2, max_designs}};
constexpr Parameter<std::string> spacing{"spacing", "linear", "Spacing of the values when count is given",
                                         "linear geometric"};

bool is_range(const Node& value) {
  return std::ranges::any_of(range_schema.parameters, [&](const Declaration& key) {
    return key.name != count.name && value.find(key.name) != nullptr;
  });
}

// Generates the values of a range, in the unit of its first value.
class RangeReader {
 public:
  explicit RangeReader(const Section& range) : range_(range) {
    const Node start = range.get(from);
    const auto dimensions = Expression(start, range.scope()).dimensions();
    if (!dimensions.empty()) dimension_ = *dimensions.begin();
    const std::string_view text = start.text;
    const auto spelling = trimmed(text.substr(std::min(text.size(), text.find_first_not_of("0123456789.-"))));
    unit_ = find_unit(spelling) ? spelling : base_unit(dimension_);
    first_ = read(from);
    last_ = read(to);
  }

  std::vector<Node> values() const {
    if (range_.has(step) + range_.has(factor) + range_.has(count) != 1) {
      throw InputError(range_.node().place(), "a range takes one of step, factor and count",
                       "as in { from: 8, to: 64, factor: 2 }");
    }
    if (range_.has(spacing) && !range_.has(count)) range_.refuse(spacing, "applies only together with count");
    const bool is_geometric = range_.has(factor) || range_.get(spacing) == "geometric";
    if (is_geometric && (first_ <= 0 || last_ <= 0))
      range_.refuse(from, "and to must be above 0 in a geometric range");

    const double span = is_geometric ? std::log(last_ / first_) : last_ - first_;
    const double stride = range_.has(count) ? span / (range_.get(count) - 1)
                          : is_geometric    ? std::log(range_.get(factor))
                                            : read(step);
    const double strides = span == 0 ? 0 : std::floor(span / stride + 1e-9);
    if (strides < 0 || !std::isfinite(strides)) {
      throw InputError(range_.node().place(),
                       "this range is empty: its steps do not lead from its start to its end");
    }
    if (strides >= max_designs) {
      throw InputError(range_.node().place(),
                       "this range has more than the limit of " + format_count(max_designs, "value"));
    }
    std::vector<Node> nodes;
    for (int i = 0; i <= strides; ++i) {
      double value = is_geometric ? first_ * std::exp(i * stride) : first_ + i * stride;
      if (!is_geometric && std::abs(value) < std::abs(stride) * 1e-9) value = 0;
      nodes.push_back(Node::scalar(fmt::format("{:.12g}{}{}", value, unit_.empty() ? "" : " ", unit_),
                                   range_.find(from)->where));
    }
    return nodes;
  }

 private:
  double read(const Parameter<Node>& parameter) const {
    const Expression value(range_.get(parameter), range_.scope());
    const auto dimension = value.dimensions().empty() ? Dimension::none : *value.dimensions().begin();
    if (dimension != dimension_)
      range_.refuse(parameter, fmt::format("must be {}, like from", describe(dimension_)));
    if (!std::isfinite(value())) range_.refuse(parameter, "must be a finite number");
    return value() / find_unit(unit_).value_or(Unit{dimension_, 1}).factor;
  }

  const Section& range_;
  Dimension dimension_ = Dimension::none;
  std::string unit_;
  double first_ = 0;
  double last_ = 0;
};

std::vector<Node> read_axis_values(const Section& sweep, const Node& entry) {
  std::vector<Node> values;
  if (entry.is_map()) {
    values = RangeReader(sweep.subsection(entry, entry.key, sweep.scope()).expect({&range_schema})).values();
  } else if (!entry.is_null()) {
    for (const Node* item : entry.items()) {
      if (item->is_blank)
        throw InputError(item->where, "the list for " + entry.key + " has an empty item",
                         "remove the extra comma or dash; to sweep over an unset value, write null");
      values.push_back(*item);
    }
  }
  if (values.empty()) throw InputError(entry.place(), entry.key + " has no values");
  for (auto& value : values)
    value.key_where = entry.place();  // An error about a mistyped path then points to the path.
  return values;
}

Axis read_axis(const Section& sweep, const std::vector<Node>& entries) {
  Axis axis;
  for (const auto& entry : entries) {
    const auto values = read_axis_values(sweep, entry);
    if (axis.paths.empty()) axis.steps.resize(values.size());
    if (values.size() != axis.steps.size()) {
      throw InputError(entry.place(), fmt::format("{} has {}, and is zipped with the {} of {}", entry.key,
                                                  format_count(std::ssize(values), "value"),
                                                  axis.steps.size(), axis.paths.front()));
    }
    axis.paths.push_back(entry.key);
    for (std::size_t i = 0; i < values.size(); ++i) axis.steps[i].push_back(values[i]);
  }
  return axis;
}

// A swept map sets every path within it.
void add_paths(const Node& value, const std::string& path, std::set<std::string>& paths) {
  if (!value.is_map()) paths.insert(path);
  for (const auto& child : value.children) {
    if (value.is_map()) add_paths(child, path + "." + child.key, paths);
  }
}

void require_distinct(const std::vector<Axis>& axes) {
  std::set<std::string> seen;
  for (const auto& axis : axes) {
    for (std::size_t i = 0; i < axis.paths.size(); ++i) {
      std::set<std::string> axis_paths{axis.paths[i]};
      for (const auto& values : axis.steps) add_paths(values[i], axis.paths[i], axis_paths);
      for (const auto& path : axis_paths) {
        if (!seen.insert(path).second)
          throw InputError(axis.steps.front()[i].place(), path + " is swept twice");
      }
    }
  }
}

}  // namespace

const Schema range_schema{
    "range", "study.sweep.PATH", "A range of values to sweep", {from, to, step, factor, count, spacing}};

std::string Axis::label(std::size_t position) const {
  std::string text;
  for (const auto& value : steps[position]) text += (text.empty() ? "" : ", ") + label_of(value);
  return text;
}

bool Axis::is_ordered() const {
  return paths.front() != "offer" && std::ranges::all_of(steps, [](const std::vector<Node>& values) {
           return std::isdigit(static_cast<unsigned char>(values.front().text[0])) != 0;
         });
}

std::vector<Node> by_path(const Node& map, bool (*is_value)(const Node&)) {
  std::vector<Node> entries;
  for (const auto& child : map.children) {
    if (!child.is_map() || child.children.empty() || is_value(child)) {
      entries.push_back(child);
      continue;
    }
    auto nested = child;
    for (auto& inner : nested.children) inner.key = child.key + "." + inner.key;
    std::ranges::move(by_path(nested, is_value), std::back_inserter(entries));
  }
  return entries;
}

std::vector<Axis> read_axes(const Section& sweep) {
  std::vector<Axis> axes;
  for (const auto& entry :
       by_path(sweep.node(), [](const Node& map) { return map.key == "zip" || is_range(map); })) {
    if (entry.key != "zip") {
      axes.push_back(read_axis(sweep, {entry}));
      continue;
    }
    for (const Node* group : entry.items()) {
      if (!group->is_map() || group->children.empty()) {
        throw InputError(group->place(), "zip takes paths with their values, or a list of such groups");
      }
      axes.push_back(read_axis(sweep, by_path(*group, is_range)));
    }
  }
  require_distinct(axes);
  return axes;
}

std::string label_of(const Node& value) {
  if (value.is_scalar()) return value.text;
  if (value.is_null()) return "null";
  std::string text;
  for (const auto& child : value.children) {
    text += (text.empty() ? "" : ", ") + (value.is_map() ? child.key + ": " : "") + label_of(child);
  }
  return value.is_map() ? "{" + text + "}" : "[" + text + "]";
}

}  // namespace forerun::study
