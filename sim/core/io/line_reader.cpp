#include "core/io/line_reader.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/foreign_files.hpp"
#include "core/io/lines.hpp"
#include "core/text.hpp"

namespace forerun::inline core {

LineReader::LineReader(const std::filesystem::path& path, const Location& named_at)
    : stream_(open_input(path, named_at)), source_(Source::keep({.name = path})), buffer_(head_size) {
  read_more();
  refuse_foreign_file(path, without_bom(unread_));
}

// Moves the unread text to the front of the buffer, and fills the rest. Returns false at the end of the file.
bool LineReader::read_more() {
  if (!stream_) return false;
  const std::size_t kept = unread_.size();
  std::ranges::copy(unread_, buffer_.begin());
  require_line_length(kept, source_, line_number_ + 1);
  if (2 * kept > buffer_.size()) buffer_.resize(2 * buffer_.size());
  stream_.read(&buffer_[kept], static_cast<std::streamsize>(buffer_.size() - kept));
  unread_ = {buffer_.data(), kept + stream_.gcount()};
  may_hold_nul_ = unread_.find('\0') != std::string_view::npos;
  return unread_.size() > kept;
}

bool LineReader::next_line() {
  auto end = unread_.find('\n');
  while (end == std::string_view::npos && read_more()) end = unread_.find('\n');
  line_ = unread_.substr(0, end);
  if (unread_.empty()) return false;
  unread_.remove_prefix(std::min(line_.size() + 1, unread_.size()));
  require_line_length(line_.size(), source_, ++line_number_);
  line_ = without_bom(line_);  // Concatenated files have a BOM on later lines too.
  if (line_number_ == 1) require_first_line_feed(line_, source_);
  if (may_hold_nul_ && line_.find('\0') != std::string_view::npos && !trimmed(line_).starts_with('#'))
    throw InputError(location_of(trimmed(line_).substr(0, 1)),
                     "the file is damaged, or not text: this line holds a NUL", {}, line_);
  return true;
}

bool WordReader::next_line() {
  while (lines_.next_line()) {
    split_words(line(), words_);
    words_.erase(std::ranges::find_if(words_, [](auto word) { return word.front() == '#'; }), words_.end());
    if (!words_.empty()) return true;
  }
  words_.clear();
  return false;
}

void WordReader::fail(std::size_t word, std::string_view cause, std::string_view hint) const {
  std::string plain(line());
  strip_formatting(plain);
  throw InputError(location(word), cause,
                   plain == line() ? hint : "the line holds no-break spaces or colour codes", line());
}

}  // namespace forerun::inline core
