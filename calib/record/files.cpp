#include "files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "thread.hpp"

namespace forerun::record {
namespace {

namespace fs = std::filesystem;

// System files, Python modules and shared libraries are not recorded. /usr/share is recorded, because
// packaged programs keep their data there.
bool is_of_system(std::string_view path) {
  constexpr std::array<std::string_view, 20> folders{"/proc",
                                                     "/sys",
                                                     "/dev",
                                                     "/etc",
                                                     "/run",
                                                     "/var/run",
                                                     "/var/cache",
                                                     "/lib",
                                                     "/lib64",
                                                     "/bin",
                                                     "/sbin",
                                                     "/usr/lib",
                                                     "/usr/lib64",
                                                     "/usr/bin",
                                                     "/usr/sbin",
                                                     "/usr/local/bin",
                                                     "/usr/local/lib",
                                                     "/usr/share/locale",
                                                     "/usr/share/locale-langpack",
                                                     "/usr/share/zoneinfo"};
  constexpr std::array<std::string_view, 7> parts{"/lib/python2", "/lib/python3", "/site-packages",
                                                  "/__pycache__", "/pyvenv.cfg",  ".cpython-",
                                                  "/memfd:"};
  const auto has = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  const auto is_in = [&](std::string_view folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
  };
  const auto name = path.substr(path.rfind('/') + 1);
  const bool is_library =
      name.starts_with("lib") && (name.ends_with(".so") || name.find(".so.") != std::string_view::npos);
  return is_library || path == "/usr" || (std::ranges::any_of(folders, is_in) && !is_in("/run/media")) ||
         std::ranges::any_of(parts, has);
}

fs::path path_of(int descriptor) {
  std::string path(PATH_MAX, '\0');
  const auto link = descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor);
  path.resize(std::max<ssize_t>(readlink(link.c_str(), path.data(), path.size()), 0));
  return path.substr(0, path.rfind(" (deleted)"));
}

// Returns the device and inode of a regular file, and nothing for any other descriptor. The call asks for no
// size or time, so it causes no traffic on a parallel file system.
std::optional<std::array<std::uint64_t, 3>> identity_of(int descriptor) {
  struct statx status {};
  syscall(SYS_statx, descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status);
  if (!S_ISREG(status.stx_mode)) return std::nullopt;
  return std::array<std::uint64_t, 3>{status.stx_dev_major, status.stx_dev_minor, status.stx_ino};
}

}  // namespace

std::string own_path(int folder, const char* path) {
  if (path == nullptr || *path == '\0' || (*path == '/' && is_of_system(path))) return {};
  auto whole = (*path == '/' ? fs::path(path) : path_of(folder) / path).lexically_normal().string();
  return is_of_system(whole) ? "" : whole;
}

// A run may touch millions of files, so the table is cleared when it is full. A file that was forgotten is
// defined again.
Field Files::id_of(const std::string& path) {
  constexpr std::size_t max_cached = 4096;
  const std::lock_guard lock(mutex_);
  if (const auto found = ids_.find(path); found != ids_.end()) return found->second;
  if (ids_.size() == max_cached) ids_.clear();
  const auto name = (path + "/").starts_with(base_) ? path.substr(std::min(base_.size(), path.size())) : path;
  return ids_[path] = journal_.define(Kind::file, std::array<Field, 4>{}, name.empty() ? "." : name);
}

bool Files::may_record(const std::string& path) {
  return !path.empty() && (!this_thread.is_in_library() || is_open_in_mpi(path));
}

bool Files::is_open_in_mpi(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return open_in_mpi_.contains(path);
}

void Files::open_in_mpi(const std::string& path) {
  const std::lock_guard lock(mutex_);
  open_in_mpi_.insert(path);
}

void Files::close_in_mpi(const std::string& path) {
  const std::lock_guard lock(mutex_);
  open_in_mpi_.extract(path);
}

void Files::open(int descriptor, const std::string& path) {
  const auto identity = identity_of(descriptor);
  const std::lock_guard lock(mutex_);
  if (identity) open_[descriptor] = {*identity, path};
}

void Files::close(int descriptor) {
  const std::lock_guard lock(mutex_);
  open_.erase(descriptor);
}

Field Files::id_of(int descriptor) {
  const std::lock_guard lock(mutex_);
  if (this_thread.is_in_library() && open_in_mpi_.empty()) return traces::native::none;
  const auto identity = identity_of(descriptor);
  if (!identity) return not_a_file;
  auto& [known, path] = open_[descriptor];
  if (std::exchange(known, *identity) != *identity) path = own_path(AT_FDCWD, path_of(descriptor).c_str());
  return may_record(path) ? id_of(path) : traces::native::none;
}

}  // namespace forerun::record
