#include "traces/kineto/json_text.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "core/error.hpp"
#include "core/generator.hpp"
#include "core/io/lines.hpp"
#include "core/text.hpp"

namespace forerun::traces::kineto {
namespace {

namespace fs = std::filesystem;

constexpr unsigned block_size = 1U << 16U;
constexpr std::size_t max_preamble_bytes = 4U << 20U;
constexpr std::size_t max_value_bytes = 64U << 20U;
constexpr z_off_t max_expansion = 200;  // real profiles reach about 20
constexpr z_off_t free_expansion = 4 << 20;
constexpr std::string_view blanks = " \t\r\n";

Generator<std::string_view> blocks_of(fs::path path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw InputError(Location::whole_file(path), "cannot read this file");
  std::string block(block_size, ' ');
  for (bool is_first = true;; is_first = false) {
    const int got = gzread(file.get(), block.data(), block_size);
    if (got < 0) throw InputError(Location::whole_file(path), "the gzip data is damaged");
    if (got == 0) break;
    if (gztell(file.get()) > free_expansion && gztell(file.get()) > max_expansion * gzoffset(file.get()))
      throw InputError(Location::whole_file(path),
                       "the file unpacks to more than the limit of 200 times its size",
                       "if it is a real profile, unpack it with gunzip");
    const auto text = std::string_view(block).substr(0, got);
    co_yield is_first ? without_bom(text) : text;
  }
}

// The part of the file that has not been consumed yet. Positions count from its start, and blocks are read as
// they are needed.
class Unread {
 public:
  explicit Unread(const fs::path& path) : file_(Location::whole_file(path)), blocks_(blocks_of(path)) {}

  // Returns false past the end of the file.
  bool has(std::size_t pos) { return start_ + pos < buffer_.size() || read_up_to(pos); }
  char operator[](std::size_t pos) const { return buffer_[start_ + pos]; }

  std::size_t skip_blanks(std::size_t pos) {
    while (has(pos) && blanks.find((*this)[pos]) != std::string_view::npos) ++pos;
    return pos;
  }

  // Returns the position after the tokens, if the text at `i` is those tokens with any blanks before each.
  std::optional<std::size_t> after(std::size_t pos, std::initializer_list<std::string_view> tokens) {
    for (const auto token : tokens) {
      pos = skip_blanks(pos);
      for (const char letter : token) {
        if (!has(pos) || (*this)[pos++] != letter) return std::nullopt;
      }
    }
    return pos;
  }

  std::string_view first(std::size_t length) const {
    return std::string_view(buffer_).substr(start_, length);
  }

  void drop(std::size_t length) {
    line_ += std::ranges::count(first(length), '\n');
    start_ += length;
  }

  Location where() const { return Location::at(file_.source, line_, 0); }
  std::size_t line() const { return line_; }

 private:
  bool read_up_to(std::size_t pos) {
    if (pos > max_value_bytes)
      throw InputError(where(),
                       "the event or the metadata that starts here is larger than the limit of 64 MiB",
                       "forerun reads what torch.profiler's export_chrome_trace writes");
    buffer_.erase(0, std::exchange(start_, 0));
    while (pos >= buffer_.size() && !has_ended_) {
      const auto* block = blocks_.next();
      has_ended_ = block == nullptr;
      if (!has_ended_) buffer_ += *block;
    }
    return pos < buffer_.size();
  }

  Location file_;
  Generator<std::string_view> blocks_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t line_ = 1;
  bool has_ended_ = false;
};

// Returns the length of the JSON value at the start of the text, by its brackets and quotes. There is none if
// a string is followed by something that JSON does not allow, which is how a stray quote shows.
std::optional<std::size_t> length_of_value(Unread& text) {
  constexpr std::string_view after_string = ",:]} \t\r\n";
  std::int64_t depth = 0;
  for (std::size_t i = 0; text.has(i); ++i) {
    const char letter = text[i];
    if (depth == 0 && (letter == ',' || letter == ']')) return i;
    if (letter == '{' || letter == '[') ++depth;
    if (letter == '}' || letter == ']') --depth;
    if (letter != '"') continue;
    for (++i; text.has(i) && text[i] != '"';) i += text[i] == '\\' ? 2 : 1;
    if (!text.has(i + 1) || after_string.find(text[i + 1]) == std::string_view::npos) break;
  }
  return std::nullopt;
}

// Brackets and quotes mean nothing in a damaged event, so it ends at the first closing brace that is followed
// by the start of another event or by the end of the list.
std::size_t length_of_damaged_event(Unread& text) {
  const auto ends_file = [&](std::optional<std::size_t> i) { return i && !text.has(text.skip_blanks(*i)); };
  for (std::size_t i = 1; text.has(i); ++i) {
    if (text[i - 1] != '}') continue;
    const auto starts_event = [&](std::string_view key) {
      return text.after(i, {",", "{", key, ":"}).has_value();
    };
    if (starts_event("\"ph\"") || starts_event("\"name\"") || starts_event("\"cat\"") ||
        text.after(i, {"]", ",", "\""}) || ends_file(text.after(i, {"]", "}"})) ||
        ends_file(text.after(i, {"]"})))
      return i;
  }
  throw InputError(text.where(),
                   "the profile is cut short, or the event that starts here lacks a bracket or a quote");
}

// Reads up to the bracket that closes the list.
void read_events(Unread& text, const EventReader& reader) {
  std::string event;
  while (true) {
    text.drop(text.skip_blanks(0));
    if (text.has(0) && text[0] == ']') return;
    if (text.has(0) && text[0] == ',') {
      text.drop(1);
      continue;
    }
    const auto length = length_of_value(text);
    event = text.first(length.value_or(0));
    if (!length || !reader.read(event)) {
      event = text.first(length_of_damaged_event(text));
      reader.read_damaged(event, text.line());
    }
    text.drop(event.size());
  }
}

// Takes the text up to and including the bracket that opens `traceEvents`, or all of it if there is none.
std::string take_preamble(Unread& text) {
  std::size_t pos = 0;
  std::optional<std::size_t> end;
  for (; !end && text.has(pos); ++pos) {
    if (text[pos] == '"') end = text.after(pos, {"\"traceEvents\"", ":", "["});
  }
  std::string preamble(text.first(end.value_or(pos)));
  text.drop(preamble.size());
  return preamble;
}

}  // namespace

bool has_key(const fs::path& path, std::initializer_list<std::string_view> keys) {
  constexpr std::size_t max_key_length = 64;
  auto blocks = blocks_of(path);
  std::string window;
  for (std::size_t seen = 0; seen < max_preamble_bytes; seen += block_size) {
    const auto* block = blocks.next();
    if (block == nullptr) break;
    if (seen == 0 &&
        !block->substr(std::min(block->find_first_not_of(blanks), block->size())).starts_with('{'))
      break;
    window.erase(0, window.size() - std::min(window.size(), max_key_length));
    window += *block;
    for (const auto key : keys) {
      if (window.find(fmt::format("\"{}\"", key)) != std::string::npos) return true;
    }
  }
  return false;
}

bool is_event_list(const fs::path& path) {
  auto blocks = blocks_of(path);
  const auto* block = blocks.next();
  return block != nullptr && trimmed(*block).starts_with('[') &&
         trimmed(trimmed(*block).substr(1)).starts_with('{') &&
         block->find("\"ph\"") != std::string_view::npos;
}

std::string split_events(const fs::path& path, const EventReader& reader) {
  Unread text(path);
  if (const auto opened = text.after(0, {"["})) {
    text.drop(*opened);
    read_events(text, reader);
    return "{}";
  }
  auto rest = take_preamble(text);
  if (text.has(0)) read_events(text, reader);
  for (std::size_t i = 0; text.has(i); ++i) rest += text[i];
  return rest;
}

}  // namespace forerun::traces::kineto
