#include "config/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace forerun::inline config {
namespace {

constexpr std::size_t max_expansion = 4000;
constexpr std::size_t max_definition_depth = 200;

double modulo(double a, double b) {
  return a - b * std::floor(a / b);
}

double hash(const double* values, int count) {
  std::uint64_t seed = 0;
  for (int i = 0; i < count; ++i) seed = mix(seed + 1 + std::bit_cast<std::uint64_t>(values[i]));
  return Random(seed).uniform();
}

double interpolate_table(const double* values, int count) {
  if (count < 3 || count % 2 == 0) return std::nan("");
  for (int i = 3; i < count; i += 2) {
    if (values[i] <= values[i - 2]) return std::nan("");
  }
  return interpolate(values[0], std::span(values, count).subspan(1));
}

double exclusive_or(double a, double b) {
  return static_cast<double>(static_cast<std::uint64_t>(std::llround(a)) ^
                             static_cast<std::uint64_t>(std::llround(b)));
}

// Every rank asks for the same few grids, so the latest grid is cached.
double grid_extent(double count, double dimensions, double axis) {
  static std::pair<double, double> cached_arguments;
  static std::vector<int> extents;
  if (!(count >= 1 && count <= 1e9 && dimensions <= 8 && axis >= 0 && std::floor(axis) + 1 <= dimensions))
    return std::nan("");
  if (std::exchange(cached_arguments, {count, dimensions}) != std::pair(count, dimensions))
    extents = balanced_grid(static_cast<int>(count), static_cast<int>(dimensions));
  return extents[static_cast<std::size_t>(axis)];
}

std::shared_ptr<mu::Parser> make_parser() {
  auto parser = std::make_shared<mu::Parser>();
  parser->DefineOprt("%", modulo, mu::prMUL_DIV);
  parser->DefineFun(
      "floor", +[](double x) { return std::floor(x); });
  parser->DefineFun(
      "ceil", +[](double x) { return std::ceil(x); });
  parser->DefineFun(
      "round", +[](double x) { return std::round(x); });
  parser->DefineFun(
      "cbrt", +[](double x) { return std::cbrt(x); });
  parser->DefineFun(
      "log2", +[](double x) { return std::log2(x); });  // muparser's log2 is inexact for powers of two.
  parser->DefineFun(
      "not", +[](double x) { return x == 0 ? 1.0 : 0.0; });
  parser->DefineFun(
      "if", +[](double condition, double a, double b) { return condition != 0 ? a : b; });
  parser->DefineFun("xor", exclusive_or);
  parser->DefineFun("hash", hash);
  parser->DefineFun("interpolate", interpolate_table);
  parser->DefineFun("dims", grid_extent);
  return parser;
}

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' || static_cast<unsigned char>(c) > 127;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::string_view leading_name(std::string_view text) {
  if (text.empty() || !is_letter(text.front())) return {};
  const auto* end =
      std::ranges::find_if_not(text, [](char c) { return is_letter(c) || is_digit(c) || c == '.'; });
  return {text.begin(), end};
}

// Rewrites an expression for muparser: units become factors, and definitions are expanded.
class Translator {
 public:
  explicit Translator(const Scope& scope) : scope_(scope) {}

  std::string translate(const Node& node) {
    if (!node.is_scalar()) throw InputError(node.place(), "expected a number or an expression");
    std::string out;
    for (std::string_view rest = node.text; !rest.empty();) {
      if (is_digit(rest.front()) || rest.front() == '.') {
        out += number(node, rest);
      } else if (is_letter(rest.front())) {
        out += name(node, rest);
      } else {
        out += symbol(node, rest);
      }
      if (out.size() > max_expansion) {
        throw InputError(node.where, "the expression expands to more than the limit of 4,000 characters");
      }
    }
    return out;
  }

  std::map<std::string, double*> variables;
  std::set<Dimension> dimensions;
  int units = 0;
  bool changes_dimension = false;

 private:
  static Location locate(const Node& node, std::string_view part) {
    const auto& where = node.where;
    return Location::at(where.source, where.line, where.column + (part.data() - node.text.data()),
                        part.size());
  }

  std::string number(const Node& node, std::string_view& rest) {
    double value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc()) throw InputError(locate(node, rest), "this is not a usable number");
    rest.remove_prefix(end - rest.data());

    const auto after = trimmed(rest);
    auto spelling = leading_name(after);
    if (spelling.empty() || spelling == "and" || spelling == "or") return fmt::format("{} ", value);
    if (const auto tail = after.substr(spelling.size()); tail.starts_with('/')) {
      const auto per = leading_name(tail.substr(1));
      if (lower_case(per) == "s" || (lower_case(per) == "sec" && !scope_.names().contains(per)))
        spelling = after.substr(0, spelling.size() + 1 + per.size());
    }
    const auto unit = find_unit(spelling);
    if (!unit) {
      throw InputError(locate(node, spelling), fmt::format("{} is not a unit, or is ambiguous", spelling),
                       scope_.names().contains(spelling)
                           ? "write * to multiply"
                           : "units look like us, MiB, GB/s (bytes), Gb/s (bits), GFLOP/s and op/s");
    }
    rest = after.substr(spelling.size());
    dimensions.insert(unit->dimension);
    ++units;
    return fmt::format("{} ", value * unit->factor);
  }

  std::string name(const Node& node, std::string_view& rest) {
    const auto word = leading_name(rest);
    rest.remove_prefix(word.size());
    if (word == "and") return "&&";
    if (word == "or") return "||";
    if (word == "true" || word == "false") return word == "true" ? "1 " : "0 ";
    if (trimmed(rest).starts_with('(')) {
      changes_dimension = true;
      rest = trimmed(rest);
      return std::string(word);
    }
    const auto entry = scope_.names().find(word);
    if (entry == scope_.names().end()) {
      std::vector<std::string> defined_names;
      for (const auto& [other, binding] : scope_.names()) defined_names.push_back(other);
      throw InputError(locate(node, word), fmt::format("{} is not defined here", word),
                       word == "not" ? "write not(...)" : suggest(word, defined_names));
    }
    if (const auto* const* definition = std::get_if<const Node*>(&entry->second)) {
      return expand(**definition, locate(node, word), word);
    }
    changes_dimension = true;
    auto alias = fmt::format("v{}", std::distance(scope_.names().begin(), entry));
    variables[alias] = std::get<double*>(entry->second);
    return alias + " ";
  }

  std::string expand(const Node& definition, const Location& used_at, std::string_view word) {
    if (std::ranges::count(expanding_, &definition) > 0) {
      throw InputError(used_at, fmt::format("{} is defined in terms of itself", word));
    }
    if (expanding_.size() > max_definition_depth) {
      throw InputError(used_at, fmt::format("parameters use each other deeper than the limit of {}",
                                            max_definition_depth));
    }
    expanding_.push_back(&definition);
    const int units_before = units;
    auto text = translate(definition);
    if (units == units_before) changes_dimension = true;  // A bare number may have any dimension.
    expanding_.pop_back();
    return "(" + text + ")";
  }

  std::string symbol(const Node& node, std::string_view& rest) {
    const bool pair = rest.size() > 1 && rest[1] == '=' && std::string_view("<>=!").find(rest[0]) < 4;
    const auto token = rest.substr(0, pair ? 2 : 1);
    if (token == "=") throw InputError(locate(node, token), "= does not compare", "write ==");
    rest.remove_prefix(token.size());
    if (token.find_first_of("/^<>=") != std::string_view::npos) changes_dimension = true;
    return std::string(token);
  }

  const Scope& scope_;
  std::vector<const Node*> expanding_;
};

std::string explain(const mu::ParserError& error) {
  switch (error.GetCode()) {
    case mu::ecMISSING_PARENS: return "a parenthesis is not closed";
    case mu::ecUNEXPECTED_EOF: return "it ends too soon";
    case mu::ecUNEXPECTED_VAL:
    case mu::ecUNEXPECTED_VAR: return "an operator is missing between two values";
    case mu::ecUNEXPECTED_PARENS: return "a parenthesis is out of place, or an operator is missing";
    case mu::ecTOO_MANY_PARAMS: return error.GetToken() + " has too many arguments";
    case mu::ecTOO_FEW_PARAMS: return error.GetToken() + " has too few arguments";
    default: return fmt::format("unexpected \"{}\"", trimmed(error.GetToken()));
  }
}

}  // namespace

std::vector<std::string_view> names_in(std::string_view text) {
  std::vector<std::string_view> names;
  bool may_be_unit = false;
  while (!text.empty()) {
    const auto name = leading_name(text);
    if (!name.empty() && !may_be_unit) names.push_back(name);
    if (text.front() != ' ') may_be_unit = is_digit(text.front());
    text.remove_prefix(std::max<std::size_t>(name.size(), 1));
  }
  return names;
}

void Scope::define(const std::string& name, Binding binding, const Location& where) {
  if (name.empty() || leading_name(name) != name) {
    throw InputError(where, fmt::format("\"{}\" cannot be used as a name", name),
                     "a name has letters, digits and underscores, and starts with a letter");
  }
  if (!names_.emplace(name, binding).second) {
    throw InputError(where, fmt::format("the name {} is taken: it is already defined", name));
  }
}

void Scope::define_all(const Node* params) {
  if (params == nullptr) return;
  if (!params->is_map()) throw InputError(params->place(), "params takes names with their values");
  for (const auto& param : params->children) define(param.key, &param, param.place());
}

Expression::Expression(const Node& node, const Scope& scope) {
  Translator translator(scope);
  const auto text = translator.translate(node);
  dimensions_ = translator.dimensions;
  is_scaled_unit_ = translator.units == 1 && !translator.changes_dimension;
  if (const auto number = parse_number(trimmed(text))) {
    constant_ = *number;
    return;
  }
  try {
    parser_ = make_parser();
    for (const auto& [alias, address] : translator.variables) parser_->DefineVar(alias, address);
    parser_->SetExpr(text);
    constant_ = parser_->Eval();
    if (parser_->GetNumResults() != 1) {
      throw InputError(node.where, "a number cannot hold a comma", "write 1.5 or 1500");
    }
  } catch (const mu::ParserError& error) {
    throw InputError(node.where, "cannot read this expression: " + explain(error));
  }
  if (translator.variables.empty()) parser_.reset();
}

double Expression::evaluate() const {
  return parser_->Eval();
}

}  // namespace forerun::inline config
