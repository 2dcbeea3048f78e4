#include "traces/simgrid/line.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>

#include "core/text.hpp"

namespace forerun::traces {
namespace {

// The sizes are indexed by SMPI's datatype number: 0 is MPI_DOUBLE, 1 MPI_INT, 2 MPI_CHAR, and so on.
constexpr std::array type_sizes{8, 4,  1, 2,  8,  4, 1,  8,  1, 1,  2,  4,  8,  8,  16, 4, 1,  1,  2, 4,
                                8, 1,  2, 4,  8,  8, 16, 32, 8, 8,  8,  16, 16, 8,  8,  8, 16, 16, 4, 4,
                                8, 16, 8, 16, 16, 4, 2,  4,  8, 16, 32, 1,  8,  16, 32, 0, 0,  1,  8, 8};
constexpr int derived_type = -1;
constexpr double max_amount = 1e30;

}  // namespace

void SimgridLine::expect(int minimum, int maximum, std::string_view form) const {
  if (arguments() >= minimum && arguments() <= maximum) return;
  const auto action = reader_.words()[1];
  fail(std::min(arguments(), maximum),
       fmt::format("{} has too {} arguments", action, arguments() < minimum ? "few" : "many"),
       fmt::format("expected RANK {} {}", action, form));
}

void SimgridLine::fail(int argument, std::string_view cause, std::string_view hint) const {
  reader_.fail(argument + 2, cause, hint);
}

double SimgridLine::number(int argument) const {
  const auto word = reader_.words()[argument + 2];
  const auto value = parse_number(word);
  if (!value) fail(argument, fmt::format("{} is not a number", word));
  return *value;
}

double SimgridLine::non_negative_number(int argument) const {
  const double value = number(argument);
  if (value < 0 || value > max_amount) fail(argument, "this amount must be from 0 to 1e30");
  return value;
}

int SimgridLine::integer(int argument) const {
  const double value = number(argument);
  if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max()) {
    fail(argument, "expected a whole number that fits an int");
  }
  return static_cast<int>(value);
}

int SimgridLine::tag(int argument) const {
  const int value = integer(argument);
  if (value == smpi::any_tag || value == any_tag) return any_tag;
  if (value < 0) fail(argument, "a tag cannot be negative");
  return value;
}

Bytes SimgridLine::size(int count_argument, int type_argument) const {
  return type_size(type_argument) * std::floor(non_negative_number(count_argument));
}

void SimgridLine::sizes(int first_argument, int count, int type_argument, std::vector<Bytes>& result) const {
  const Bytes element = type_size(type_argument);
  result.clear();
  for (int i = 0; i < count; ++i)
    result.push_back(element * std::floor(non_negative_number(first_argument + i)));
}

Bytes SimgridLine::type_size(int argument) const {
  if (argument >= arguments()) return default_type_;
  const int type = integer(argument);
  if (type == derived_type) {
    warn("a derived datatype", "has no size in this format, so each element counts as one byte");
    return Bytes(1);
  }
  if (type < 0 || type >= std::ssize(type_sizes)) {
    fail(argument, fmt::format("SMPI has no datatype {}", type));
  }
  return Bytes(type_sizes[type]);
}

}  // namespace forerun::traces
