#include "platform/provenance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline platform {
namespace {

const std::vector<std::string> bases{"measured", "datasheet", "estimate"};

std::string basis_of(const Node& source) {
  return lower_case(trimmed(std::string_view(source.text).substr(0, source.text.find_first_of(":,;("))));
}

// Only a value with a unit needs a source. Counts and choices are design decisions, not measurements.
bool has_unit(const Node& node) {
  std::vector<std::string_view> words;
  split_words(node.text, words);
  return std::ranges::any_of(words, [](std::string_view word) {
    return find_unit(word.substr(std::min(word.size(), word.find_first_not_of("0123456789.")))).has_value();
  });
}

template <class Visit>
void each_quantity(const Node& node, const std::string& path, const Visit& visit) {
  if (node.is_scalar() && has_unit(node)) visit(path, node);
  if (!node.is_map()) return;
  for (const auto& child : node.children) each_quantity(child, path + "." + child.key, visit);
}

// The longest matching path decides. A source covers only the values that are written in its own file.
std::string basis_at(const Node* sources, const std::string& path, const Node& value) {
  const Node* best = nullptr;
  for (std::size_t i = 0; sources != nullptr && i < sources->children.size(); ++i) {
    const Node& source = sources->children[i];
    const bool covers =
        (path + ".").starts_with(source.key + ".") && source.where.source == value.where.source;
    if (covers && (best == nullptr || source.key.size() > best->key.size())) best = &source;
  }
  return best == nullptr ? "" : basis_of(*best);
}

}  // namespace

void check_sources(const Document& platform) {
  const Node* sources = platform.tree.find("sources");
  if (sources == nullptr) return;
  if (!sources->is_map()) throw InputError(sources->place(), "sources takes paths, each with its source");
  for (const auto& source : sources->children) {
    if (std::ranges::count(bases, basis_of(source)) == 0) {
      throw InputError(source.where, "a source starts with " + join_words(bases, "or"),
                       "as in: datasheet, the vendor's product brief of 2024");
    }
  }
}

std::vector<SourceNote> describe_sources(const Document& platform, const std::vector<std::string>& parts) {
  std::map<std::string, std::vector<std::string>> parts_by_basis;
  std::map<std::string, std::vector<std::string>> paths_by_basis;
  std::vector<std::string> defaults;
  std::vector<std::string> default_paths;
  for (const auto& part : parts) {
    if (const Node* section = platform.tree.find(part)) {
      each_quantity(*section, part, [&](const std::string& path, const Node& value) {
        const auto basis = basis_at(platform.tree.find("sources"), path, value);
        paths_by_basis[basis].push_back(path);
        auto& basis_parts = parts_by_basis[basis];
        if (basis_parts.empty() || basis_parts.back() != part) basis_parts.push_back(part);
      });
    }
    if (const Node* default_section = platform.defaults.find(part)) {
      each_quantity(*default_section, part, [&](const std::string& path, const Node& value) {
        defaults.push_back(fmt::format("{} {}", path, value.text));
        default_paths.push_back(path);
      });
    }
  }

  std::vector<SourceNote> notes;
  const auto note = [&](const std::string& basis, std::string_view text) {
    if (const auto& basis_parts = parts_by_basis[basis]; !basis_parts.empty()) {
      const bool is_mixed = std::ranges::any_of(parts_by_basis, [&](const auto& other) {
        return other.first != basis &&
               std::ranges::find_first_of(other.second, basis_parts) != other.second.end();
      });
      notes.push_back(
          {fmt::format("{} for {} {}.", is_mixed ? "Some values" : "Values", join_words(basis_parts), text),
           paths_by_basis[basis]});
    }
  };
  note("", "have no stated source, so they count as estimates, not a calibration");
  note("estimate", "are estimates, not a calibration");
  note("datasheet", "are datasheet values, not a calibration");
  if (!defaults.empty())
    notes.push_back({fmt::format("Assumed by default: {}.", join_words(defaults)), default_paths});
  return notes;
}

}  // namespace forerun::inline platform
