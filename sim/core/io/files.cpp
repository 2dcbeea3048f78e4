#include "core/io/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>

#include "core/error.hpp"
#include "core/io/foreign_files.hpp"
#include "core/io/input_files.hpp"
#include "core/io/lines.hpp"
#include "core/text.hpp"

namespace forerun::inline core {
namespace fs = std::filesystem;

std::ifstream open_input(const fs::path& path, const Location& named_at) {
  std::ifstream stream(path, std::ios::binary);
  const auto refuse = [&](std::string_view cause) {
    return InputError(named_at, fmt::format("cannot read {}: {}", path.string(), cause));
  };
  if (!stream) throw refuse(std::strerror(errno));
  if (!fs::is_regular_file(path)) throw refuse("it is not a regular file");
  register_input(path);
  return stream;
}

namespace {

std::string read_start(const fs::path& path, const Location& named_at, std::size_t max_bytes) {
  auto stream = open_input(path, named_at);
  std::string text(std::min(max_bytes, fs::file_size(path)), '\0');
  stream.read(text.data(), std::ssize(text));
  text.erase(0, text.size() - without_bom(text).size());
  return text;
}

}  // namespace

const Source* read_source(const fs::path& path, const Location& named_at) {
  constexpr std::size_t max_size = 64U << 20U;
  auto text = read_start(path, named_at, max_size + 1);
  const auto refuse = [&](std::string_view cause) { return InputError(Location::whole_file(path), cause); };
  refuse_foreign_file(path, text);
  if (fs::file_size(path) > max_size) throw refuse("the file is larger than the limit of 64 MiB");
  if (const auto pos = text.find('\0'); pos != std::string::npos)
    throw refuse(fmt::format("the file is damaged, or not text: it holds a NUL at byte {}", pos));
  const Source* source = Source::keep({.name = path, .text = std::move(text)});
  require_first_line_feed(source->text, source);
  return source;
}

std::string read_head(const fs::path& path, const Location& named_at) {
  return read_start(path, named_at, head_size);
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [&](std::ostream& out) { out << content; });
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  if (fs::is_regular_file(path, error)) require_not_input(path);
  // A device or a symbolic link, such as /dev/stdout, is written in place and not replaced.
  const auto kind = fs::symlink_status(path, error).type();
  const bool is_replaced = kind == fs::file_type::regular || kind == fs::file_type::not_found;
  const fs::path temporary =
      is_replaced ? fmt::format("{}.{:08x}.partial", path.string(), std::random_device()()) : path.string();
  std::ofstream stream(temporary, std::ios::binary);
  try {
    write(stream);
  } catch (...) {
    if (is_replaced) fs::remove(temporary, error);
    throw;
  }
  stream.close();
  error.assign(stream ? 0 : errno, std::generic_category());
  if (!error && kind == fs::file_type::regular)
    fs::permissions(temporary, fs::status(path).permissions(), error);
  if (!error && is_replaced) fs::rename(temporary, path, error);
  if (!error) return;
  const auto cause = error.message();
  if (is_replaced) fs::remove(temporary, error);
  throw InputError({}, fmt::format("cannot write {}: {}", path.string(), cause));
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw InputError({}, fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
}

fs::path resolve_path(std::string_view path, const Location& where) {
  if (where.source == nullptr || where.source->kind != Source::Kind::file) return path;
  return fs::path(where.source->name).parent_path() / path;
}

fs::path shipped_folder(std::string_view kind) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/forerun" / kind;
}

fs::path library_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/forerun";
}

std::vector<std::string> shipped_names(std::string_view kind) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(shipped_folder(kind), missing)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

fs::path find_input(std::string_view name, std::string_view kind, const Location& where) {
  auto path = resolve_path(name, where);
  auto shipped = shipped_folder(kind) / fmt::format("{}.yaml", lower_case(name));
  std::error_code error_code;
  if (fs::is_regular_file(path, error_code)) return path;
  if (name.find('/') == std::string_view::npos && fs::exists(shipped, error_code)) return shipped;
  if (fs::exists(path, error_code)) return path;
  if (!fs::exists(shipped_folder(kind), error_code)) {
    throw InputError(
        where, fmt::format("there is no {}, and {} is missing", path.string(), shipped_folder(kind).string()),
        "create a symbolic link to the forerun executable instead of copying it");
  }
  throw InputError(where, fmt::format("{} is neither a file nor one of the shipped {}", path.string(), kind),
                   fmt::format("the shipped {} are {}", kind, join_words(shipped_names(kind))));
}

}  // namespace forerun::inline core
