#include "traces/native/mpi_hints.hpp"

#include <charconv>
#include <string>

namespace forerun::traces::native {
namespace {

std::string hint_value(std::string_view text, const std::string& key) {
  const auto lines = "\n" + std::string(text);
  const auto line = lines.rfind("\n" + key + "=");
  if (line == std::string::npos) return {};
  const auto begin = line + key.size() + 2;
  return lines.substr(begin, lines.find('\n', begin) - begin);
}

// Returns 0 unless the text starts with a positive number.
int hinted_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::max(number, 0);
}

}  // namespace

void read_hints(std::string_view text, bool is_opening, IoHints& hints) {
  using Use = IoHints::Use;
  if (text.empty()) return;
  const auto read_number = [&]<class T>(const std::string& key, T& value) {
    if (const int number = hinted_number(hint_value(text, key)); number > 0) value = T(number);
  };
  const auto read_use = [&](const std::string& key, Use& use) {
    const auto word = hint_value(text, key);
    if (word == "enable" || word == "ENABLE") use = Use::enable;
    if (word == "disable" || word == "DISABLE") use = Use::disable;
    if (word == "automatic" || word == "AUTOMATIC") use = Use::automatic;
  };
  const bool is_ompio = hints.recorded == IoHints::Library::ompio;
  if (is_opening || is_ompio) read_number("cb_nodes", hints.aggregators);
  if (is_opening || !is_ompio) read_number("cb_buffer_size", hints.buffer);
  read_number("ind_rd_buffer_size", hints.read_sieve);
  read_number("ind_wr_buffer_size", hints.write_sieve);
  read_use("romio_cb_read", hints.gathers_reads);
  read_use("romio_cb_write", hints.gathers_writes);
  read_use("romio_ds_read", hints.sieves_reads);
  read_use("romio_ds_write", hints.sieves_writes);
  if (hint_value(text, "romio_no_indep_rw") == "true")
    hints.gathers_reads = hints.gathers_writes = Use::enable;
  if (!is_opening) return;
  hints.is_threaded |= hint_value(text, "threads") == "multiple";
  read_number("romio_lustre_co_ratio", hints.per_target);
  if (const auto list = hint_value(text, "cb_config_list"); list.starts_with("*:"))
    hints.per_node = list == "*:*" ? IoHints::every_rank : hinted_number(list.substr(2));
}

void read_striping_hints(std::string_view text, FileSet& files) {
  constexpr int stripe_unit = 64 << 10;
  const auto count = hint_value(text, "striping_factor");
  if (count == "-1") files.stripe_count = FileSet::all_targets;
  if (hinted_number(count) > 0) files.stripe_count = hinted_number(count);
  if (const int size = hinted_number(hint_value(text, "striping_unit")); size > 0 && size % stripe_unit == 0)
    files.stripe_size = Bytes(size);
}

}  // namespace forerun::traces::native
