#include "core/io/lines.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline core {

void require_line_length(std::size_t length, const Source* source, std::size_t number) {
  constexpr std::size_t max_length = 64U << 20U;
  if (length > max_length)
    throw InputError(Location::at(source, number, 0), "the line is longer than the limit of 64 MiB");
}

void require_line_feeds(std::string_view text, const Source* source) {
  const auto* lone_return = std::ranges::adjacent_find(
      text, [](char c, char next) { return c == '\r' && next != '\n' && next != '\r'; });
  if (lone_return == text.end()) return;
  throw InputError(Location::at(source, std::count(text.begin(), lone_return, '\n') + 1, 0),
                   "this line ends in CR alone", "save the file with LF or CRLF line endings");
}

void require_first_line_feed(std::string_view text, const Source* source) {
  require_line_feeds(trimmed(text.substr(0, text.find('\n'))), source);
}

bool read_line(std::istream& stream, std::string& line, const Source* source, std::size_t number) {
  static thread_local std::array<char, 4096> buffer;
  line.clear();
  while (true) {
    stream.getline(buffer.data(), std::ssize(buffer));
    line.append(buffer.data(), stream.gcount() - (stream.good() ? 1 : 0));
    require_line_length(line.size(), source, number);
    if (stream.good() || stream.eof() || stream.bad()) break;
    stream.clear();  // The buffer is full, and the line goes on.
  }
  line.erase(0, line.size() - without_bom(line).size());  // Concatenated files have a BOM on later lines too.
  if (number == 1) require_first_line_feed(line, source);
  return stream.good() || !line.empty();
}

void strip_formatting(std::string& line) {
  if (line.find('\x1B') == std::string::npos && line.find('\xC2') == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = line; !rest.empty();) {
    if (rest.starts_with("\x1B[")) {
      rest.remove_prefix(std::min(rest.find_first_not_of("0123456789;", 2), rest.size() - 1) + 1);
    } else {
      const bool is_space = rest.starts_with("\xC2\xA0");
      plain += is_space ? ' ' : rest.front();
      rest.remove_prefix(is_space ? 2 : 1);
    }
  }
  line = std::move(plain);
}

}  // namespace forerun::inline core
