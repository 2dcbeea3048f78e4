#include "fabric/simgrid/xml_platform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <pugixml.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "fabric/simgrid/simgrid_engine.hpp"

namespace forerun::inline fabric {
namespace {

constexpr int max_depth = 64;
constexpr int max_tags = 4'000'000;
constexpr double max_hosts = 1 << 20;

std::string escaped(std::string_view value) {
  std::string text;
  for (const char c : trimmed(value)) {
    text += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '"' ? "&quot;" : std::string(1, c);
  }
  return text;
}

// For example, "1-29,58" names 30 hosts.
double count_hosts(std::string_view radical) {
  double hosts = 0;
  std::istringstream ranges{std::string(radical)};
  for (std::string range; std::getline(ranges, range, ',');) {
    const auto dash = range.find('-');
    hosts +=
        dash == std::string::npos ? 1 : std::abs(std::atof(&range[dash + 1]) - std::atof(range.c_str())) + 1;
  }
  return hosts;
}

// Returns the numbers in one of the semicolon-separated parts of topo_parameters.
std::vector<double> numbers_in(std::string_view parameters, int part) {
  std::istringstream parts{std::string(parameters)};
  std::string text;
  for (int skipped = 0; skipped <= part; ++skipped) {
    if (!std::getline(parts, text, ';')) return {0};
  }
  std::vector<double> numbers;
  std::istringstream items(text);
  while (std::getline(items, text, ',')) numbers.push_back(std::atof(text.c_str()));
  return numbers.empty() ? std::vector<double>{0} : numbers;
}

double product(const std::vector<double>& numbers) {
  double result = 1;
  for (const double number : numbers) result *= number;
  return result;
}

// Returns the error in a cluster's shape, for the cases in which SimGrid would crash or give no cause.
std::string fault_of_cluster(const pugi::xml_node& cluster) {
  const std::string_view topology = cluster.attribute("topology").value();
  const std::string_view parameters = cluster.attribute("topo_parameters").value();
  const auto first_of = [&](int part) { return numbers_in(parameters, part).front(); };
  const double hosts = count_hosts(cluster.attribute("radical").value());
  double needed = hosts;
  if (topology == "TORUS") needed = product(numbers_in(parameters, 0));
  if (topology == "FAT_TREE") needed = product(numbers_in(parameters, 1));
  if (topology == "DRAGONFLY") {
    needed = first_of(0) * first_of(1) * first_of(2) * first_of(3);
    if (first_of(0) > first_of(2)) {
      return "SimGrid's dragonfly needs at least as many routers in a chassis as groups";
    }
  }
  return needed == hosts
             ? ""
             : fmt::format("topo_parameters describes {} hosts, and radical names {}", needed, hosts);
}

}  // namespace

XmlPlatform::XmlPlatform(const std::filesystem::path& path)
    : source_(read_source(path)), text_(simgrid_prolog) {
  if (std::ranges::count(source_->text, '<') > max_tags)
    throw InputError({.source = source_}, "the file has more than the limit of 4 million tags");
  pugi::xml_document document;
  const auto parsed = document.load_buffer(source_->text.data(), source_->text.size(), pugi::parse_default,
                                           pugi::encoding_utf8);
  if (!parsed) {
    throw InputError(Location::at_offset(source_, parsed.offset),
                     "not valid XML: " + lower_case(parsed.description()));
  }
  const auto root = document.document_element();
  if (root.name() != std::string_view("platform")) {
    throw InputError(locate(root), "expected SimGrid's <platform>");
  }
  write(root, 0);
}

void XmlPlatform::write(const pugi::xml_node& element, int depth) {
  const std::string_view name = element.name();
  if (depth > max_depth) throw InputError(locate(element), "elements are nested deeper than the limit of 64");
  constexpr std::array unmodelled{"config", "trace", "trace_connect", "disk", "actor", "process"};
  if (std::ranges::count(unmodelled, name) > 0) return leave_out(element, fmt::format("<{}>", name));
  check(element);

  const Tag tag{static_cast<std::size_t>(element.offset_debug()), name.size(),
                element.attribute("id").value()};
  text_ += fmt::format("<{}", name);
  for (const auto& attribute : element.attributes()) {
    if (std::string_view(attribute.name()).ends_with("_file")) {
      leave_out(element, attribute.name());
    } else {
      text_ += fmt::format(" {}=\"{}\"", attribute.name(), escaped(attribute.value()));
    }
  }
  text_ += ">\n";
  tags_.push_back(tag);
  for (const auto& child : element.children()) {
    if (child.type() == pugi::node_element) write(child, depth + 1);
  }
  if (text_.ends_with(">\n") && tags_.back().offset == tag.offset) {
    text_.insert(text_.size() - 2, "/");
    return;
  }
  text_ += fmt::format("</{}>\n", name);
  tags_.push_back(tag);
}

void XmlPlatform::check(const pugi::xml_node& element) {
  const auto refuse = [&](const std::string& cause) { return InputError(locate(element), cause); };
  for (const auto* name : {"bandwidth", "bw", "bw_in", "bw_out", "speed", "core"}) {
    const auto attribute = element.attribute(name);
    if (!attribute.empty() && !(attribute.as_double() > 0)) {
      throw refuse(fmt::format("{} must be more than 0", name));
    }
  }
  for (const auto* name :
       {"latency", "lat", "bb_bw", "bb_lat", "loopback_bw", "loopback_lat", "limiter_link"}) {
    if (element.attribute(name).as_double() < 0) throw refuse(fmt::format("{} cannot be negative", name));
  }
  if (element.attribute("sharing_policy").value() == std::string_view("WIFI")) {
    throw refuse("Wi-Fi links are not modelled");
  }
  hosts_ += count_hosts(element.attribute("radical").value());
  if (hosts_ > max_hosts) throw refuse("the platform has more than the limit of 1,048,576 hosts for XML");
  if (element.name() == std::string_view("cluster")) {
    if (const auto fault = fault_of_cluster(element); !fault.empty()) throw refuse(fault);
  }
}

void XmlPlatform::leave_out(const pugi::xml_node& element, std::string_view what) {
  if (std::ranges::count(left_out_, what) > 0) return;
  left_out_.emplace_back(what);
  warnings_.push_back(
      fmt::format("{} (first at {}) is not modelled, and is ignored", what, to_string(locate(element))));
}

Location XmlPlatform::locate(const pugi::xml_node& element) const {
  return Location::at_offset(source_, element.offset_debug(), std::string_view(element.name()).size());
}

Location XmlPlatform::locate_line(int line) const {
  const auto& tag = tags_[std::clamp<std::size_t>(line, 1, tags_.size()) - 1];
  return Location::at_offset(source_, tag.offset, tag.length);
}

Location XmlPlatform::locate_mention(std::string_view message) const {
  std::string spaced(message);
  std::ranges::replace_if(
      spaced, [](char c) { return std::string_view("'\"(),:").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string_view> words;
  split_words(spaced, words);
  for (auto line = static_cast<int>(tags_.size()); line > 0; --line) {
    const auto& id = tags_[line - 1].id;
    if (std::ranges::any_of(words, [&](auto word) { return word == id || word == id + "."; }) &&
        !id.empty()) {
      return locate_line(line);
    }
  }
  return whole();
}

}  // namespace forerun::inline fabric
