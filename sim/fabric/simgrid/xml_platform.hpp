// A SimGrid XML platform, checked and rewritten before SimGrid reads it. SimGrid's own parser is strict about
// how a file was saved, aborts on many mistakes, and gives no column.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming)
}

namespace forerun::inline fabric {

class XmlPlatform {
 public:
  explicit XmlPlatform(const std::filesystem::path& path);

  // The rewritten XML has one tag on each line. It has no comments, and no elements that forerun does not
  // model.
  const std::string& text() const { return text_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  Location whole() const { return {.source = source_}; }

  // Both return a location in the user's file: of a line of `text`, or of the last element whose id a message
  // quotes.
  Location locate_line(int line) const;
  Location locate_mention(std::string_view message) const;

 private:
  struct Tag {
    std::size_t offset;
    std::size_t length;
    std::string id;
  };

  void write(const pugi::xml_node& element, int depth);
  void check(const pugi::xml_node& element);
  void leave_out(const pugi::xml_node& element, std::string_view what);
  Location locate(const pugi::xml_node& element) const;

  const Source* source_;
  std::string text_;
  std::vector<Tag> tags_;
  std::vector<std::string> left_out_;
  std::vector<std::string> warnings_;
  double hosts_ = 0;
};

}  // namespace forerun::inline fabric
