#include "core/io/input_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <set>
#include <system_error>

#include "core/error.hpp"

namespace forerun::inline core {
namespace {

namespace fs = std::filesystem;

using Identity = std::pair<dev_t, ino_t>;

std::optional<Identity> identity_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return Identity(status.st_dev, status.st_ino);
}

// The identities are appended to an in-memory file that forked children inherit, so the parent sees what its
// children read.
class SharedLog {
 public:
  SharedLog() { fcntl(descriptor_, F_SETFL, O_APPEND); }
  SharedLog(const SharedLog&) = delete;
  SharedLog& operator=(const SharedLog&) = delete;
  ~SharedLog() { close(descriptor_); }

  void add(const Identity& file) {
    if (written_.insert(file).second && write(descriptor_, &file, sizeof file) < 0) fail();
  }

  std::vector<Identity> all() const {
    std::vector<Identity> files(lseek(descriptor_, 0, SEEK_END) / sizeof(Identity));
    if (pread(descriptor_, files.data(), files.size() * sizeof(Identity), 0) < 0) fail();
    return files;
  }

 private:
  [[noreturn]] static void fail() {
    throw std::system_error(errno, std::generic_category(), "cannot keep track of the input files");
  }

  int descriptor_ = memfd_create("forerun inputs", MFD_CLOEXEC);
  std::set<Identity> written_;
};

struct Inputs {
  std::vector<fs::path> paths;
  SharedLog log;
};

std::optional<Inputs> current;

Inputs& inputs() {
  return current ? *current : current.emplace();
}

}  // namespace

void register_input(const fs::path& path) {
  const auto identity = identity_of(path);
  if (!identity) return;
  inputs().paths.push_back(path);
  inputs().log.add(*identity);
}

const std::vector<fs::path>& inputs_read() {
  return inputs().paths;
}

void require_not_input(const fs::path& path) {
  std::error_code missing;
  auto place = fs::canonical(path, missing);
  if (missing) return;
  for (const auto read = inputs().log.all(); place.has_relative_path(); place = place.parent_path()) {
    if (std::ranges::count(read, identity_of(place)) > 0)
      throw InputError({}, "cannot write " + path.string() + ": it is an input of this command",
                       "choose another name");
  }
}

void forget_inputs() {
  current.emplace();
}

}  // namespace forerun::inline core
