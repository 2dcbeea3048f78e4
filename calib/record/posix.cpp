#include "posix.hpp"

#include <aio.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "handoffs.hpp"
#include "ops/kinds.hpp"
#include "process.hpp"

namespace forerun::record {
namespace {

Field offset_before(int descriptor, Field bytes) {
  return std::max<Field>(lseek(descriptor, 0, SEEK_CUR) - bytes, 0);
}

template <Kind Direction>
void transfer(Call& call, int descriptor) {
  record_transfer(call, Direction, descriptor);
}

template <Kind Direction>
void transfer_at(Call& call, int descriptor, Skip, Skip, off_t offset) {
  record_transfer(call, Direction, descriptor, offset);
}

// An asynchronous request is recorded as if it completed at once.
void record_request(Call& call, Kind kind, const aiocb& request) {
  const Field file = process->files.id_of(request.aio_fildes);
  if (file < 0) return;
  this_thread.stop_clock();
  call.write(kind, {file, 0, request.aio_offset, static_cast<Field>(request.aio_nbytes)});
}

template <Kind Direction>
void submit(Call& call, const aiocb* request) {
  const aiocb copy = *request;
  if (call.forward() == 0) record_request(call, Direction, copy);
}

void submit_list(Call& call, Skip, const aiocb* const* requests, int count) {
  for (const aiocb* request : std::span(requests, std::max(count, 0))) {
    if (request != nullptr && request->aio_lio_opcode != LIO_NOP)
      record_request(call, request->aio_lio_opcode == LIO_READ ? Kind::read : Kind::write, *request);
  }
}

void copy_range(Call& call, int from, const off_t* from_offset, int to, const off_t* to_offset) {
  const std::array files{process->files.id_of(from), process->files.id_of(to)};
  if (files[0] < 0 && files[1] < 0) return;
  const auto bytes = call.forward_timed<ssize_t>();
  if (bytes < 0) return;
  const auto start = [&](int descriptor, const off_t* end) {
    return end != nullptr ? *end - bytes : offset_before(descriptor, bytes);
  };
  if (files[0] >= 0) call.write(Kind::read, {files[0], 0, start(from, from_offset), bytes});
  if (files[1] >= 0) call.write(Kind::write, {files[1], 0, start(to, to_offset), bytes});
}

void send_file(Call& call, int to, int from, const off_t* offset) {
  copy_range(call, from, offset, to, nullptr);
}

// A mapping is recorded as unmodelled, because no hook sees the page faults.
void map_file(Call& call, Skip, Skip, Skip, int flags, int descriptor) {
  if ((flags & MAP_ANONYMOUS) != 0 || process->files.id_of(descriptor) < 0) return;
  if (call.forward_timed<void*>() != MAP_FAILED)
    call.write(Kind::unmodelled, {static_cast<Field>(Category::io)});
}

// A failed lookup is recorded too, because it also reached the metadata server. Returns the path, if it is
// recorded.
std::string record_lookup(Call& call, int folder, const char* path, FileAction action = FileAction::lookup) {
  auto whole = own_path(folder, path);
  if (!process->files.may_record(whole) || !process->journal.is_owner()) return {};
  call.forward_timed();
  call.write(Kind::metadata, {process->files.id_of(whole), 0, static_cast<Field>(action)});
  return whole;
}

template <FileAction Action = FileAction::lookup>
void look_up_at(Call& call, int folder, const char* path) {
  record_lookup(call, folder, path, Action);
}

template <FileAction Action = FileAction::lookup>
void look_up(Call& call, const char* path) {
  record_lookup(call, AT_FDCWD, path, Action);
}

// Handles a call whose path is its second argument. The first is a link's target, or a version in programs
// built against a glibc before 2.33.
void look_up_second(Call& call, Skip, const char* path) {
  record_lookup(call, AT_FDCWD, path);
}

void open_at(Call& call, int folder, const char* path, int flags) {
  const auto whole =
      record_lookup(call, folder, path, (flags & O_CREAT) != 0 ? FileAction::create : FileAction::lookup);
  if (!whole.empty() && call.forward() >= 0) process->files.open(call.forward(), whole);
}

void open_file(Call& call, const char* path, int flags) {
  open_at(call, AT_FDCWD, path, flags);
}

void create_file(Call& call, const char* path) {
  open_at(call, AT_FDCWD, path, O_CREAT);
}

void open_stream(Call& call, const char* path, const char* mode) {
  const auto whole = record_lookup(call, AT_FDCWD, path,
                                   mode != nullptr && *mode == 'w' ? FileAction::create : FileAction::lookup);
  if (!whole.empty() && call.forward<FILE*>() != nullptr)
    process->files.open(fileno(call.forward<FILE*>()), whole);
}

template <FileAction Action = FileAction::lookup>
void touch(Call& call, int descriptor) {
  const Field file = process->files.id_of(descriptor);
  if (file < 0) return;
  call.forward_timed();
  call.write(Kind::metadata, {file, 0, static_cast<Field>(Action)});
}

void advise(Call& call, int descriptor, off_t offset, off_t length, int advice) {
  if (advice == POSIX_FADV_DONTNEED && offset == 0 && length == 0) touch<FileAction::evict>(call, descriptor);
}

constexpr auto creates = FileAction::create;
constexpr auto removes = FileAction::remove;
constexpr auto syncs = FileAction::sync;

}  // namespace

void record_transfer(Call& call, Kind kind, int descriptor, Field offset) {
  const Field file = process->files.id_of(descriptor);
  if (file == Files::not_a_file) return record_pipe_transfer(call, kind, descriptor);
  if (file < 0) return;
  const auto bytes = call.forward_timed<ssize_t>();
  if (bytes >= 0) call.write(kind, {file, 0, offset >= 0 ? offset : offset_before(descriptor, bytes), bytes});
}

void record_close(Call& call, int descriptor) {
  if (!process->journal.is_owner()) return;
  touch<FileAction::close>(call, descriptor);
  process->files.close(descriptor);
}

// clang-format off
FORERUN_HOOK(read, transfer<Kind::read>)          FORERUN_HOOK(write, transfer<Kind::write>)
FORERUN_HOOK(readv, transfer<Kind::read>)         FORERUN_HOOK(writev, transfer<Kind::write>)
FORERUN_HOOK(pread, transfer_at<Kind::read>)      FORERUN_HOOK(pwrite, transfer_at<Kind::write>)
FORERUN_HOOK(pread64, transfer_at<Kind::read>)    FORERUN_HOOK(pwrite64, transfer_at<Kind::write>)
FORERUN_HOOK(preadv, transfer_at<Kind::read>)     FORERUN_HOOK(pwritev, transfer_at<Kind::write>)
FORERUN_HOOK(preadv64, transfer_at<Kind::read>)   FORERUN_HOOK(pwritev64, transfer_at<Kind::write>)
FORERUN_HOOK(preadv2, transfer_at<Kind::read>)    FORERUN_HOOK(pwritev2, transfer_at<Kind::write>)
FORERUN_HOOK(preadv64v2, transfer_at<Kind::read>) FORERUN_HOOK(pwritev64v2, transfer_at<Kind::write>)
FORERUN_HOOK(aio_read, submit<Kind::read>)        FORERUN_HOOK(aio_write, submit<Kind::write>)
FORERUN_HOOK(aio_read64, submit<Kind::read>)      FORERUN_HOOK(aio_write64, submit<Kind::write>)
FORERUN_HOOK(lio_listio, submit_list)             FORERUN_HOOK(lio_listio64, submit_list)
FORERUN_HOOK(__read_chk, transfer<Kind::read>)    FORERUN_HOOK(copy_file_range, copy_range)
FORERUN_HOOK(__pread_chk, transfer_at<Kind::read>) FORERUN_HOOK(__pread64_chk, transfer_at<Kind::read>)
FORERUN_HOOK(sendfile, send_file)                 FORERUN_HOOK(sendfile64, send_file)
FORERUN_HOOK(mmap, map_file)                      FORERUN_HOOK(mmap64, map_file)

FORERUN_HOOK(open, open_file)        FORERUN_HOOK(open64, open_file)       FORERUN_HOOK(__open_2, open_file)
FORERUN_HOOK(openat, open_at)        FORERUN_HOOK(openat64, open_at)       FORERUN_HOOK(__open64_2, open_file)
FORERUN_HOOK(creat, create_file)       FORERUN_HOOK(creat64, create_file)      FORERUN_HOOK(__openat_2, open_at)
FORERUN_HOOK(fopen, open_stream)     FORERUN_HOOK(fopen64, open_stream)    FORERUN_HOOK(__openat64_2, open_at)
FORERUN_HOOK(freopen, open_stream)   FORERUN_HOOK(freopen64, open_stream)  FORERUN_HOOK(close, record_close)

FORERUN_HOOK(stat, look_up<>)          FORERUN_HOOK(stat64, look_up<>)         FORERUN_HOOK(statx, look_up_at<>)
FORERUN_HOOK(lstat, look_up<>)         FORERUN_HOOK(lstat64, look_up<>)        FORERUN_HOOK(opendir, look_up<>)
FORERUN_HOOK(fstatat, look_up_at<>)    FORERUN_HOOK(fstatat64, look_up_at<>)   FORERUN_HOOK(remove, look_up<removes>)
FORERUN_HOOK(access, look_up<>)        FORERUN_HOOK(faccessat, look_up_at<>)   FORERUN_HOOK(rmdir, look_up<removes>)
FORERUN_HOOK(unlink, look_up<removes>)        FORERUN_HOOK(unlinkat, look_up_at<removes>)    FORERUN_HOOK(fsync, touch<syncs>)
FORERUN_HOOK(mkdir, look_up<creates>)         FORERUN_HOOK(mkdirat, look_up_at<creates>)     FORERUN_HOOK(fdatasync, touch<syncs>)
FORERUN_HOOK(rename, look_up<>)        FORERUN_HOOK(renameat, look_up_at<>)    FORERUN_HOOK(renameat2, look_up_at<>)
FORERUN_HOOK(truncate, look_up<>)      FORERUN_HOOK(truncate64, look_up<>)
FORERUN_HOOK(chmod, look_up<>)         FORERUN_HOOK(fchmodat, look_up_at<>)    FORERUN_HOOK(fchmod, touch<>)
FORERUN_HOOK(link, look_up_second)   FORERUN_HOOK(symlink, look_up_second) FORERUN_HOOK(utimensat, look_up_at<>)
FORERUN_HOOK(fallocate, touch<>)       FORERUN_HOOK(fallocate64, touch<>)
FORERUN_HOOK(posix_fallocate, touch<>) FORERUN_HOOK(posix_fallocate64, touch<>)
FORERUN_HOOK(ftruncate, touch<>)       FORERUN_HOOK(ftruncate64, touch<>)
FORERUN_HOOK(__xstat, look_up_second)   FORERUN_HOOK(__xstat64, look_up_second)
FORERUN_HOOK(__lxstat, look_up_second)  FORERUN_HOOK(__lxstat64, look_up_second)
FORERUN_HOOK(posix_fadvise, advise)     FORERUN_HOOK(posix_fadvise64, advise)
// clang-format on

}  // namespace forerun::record
