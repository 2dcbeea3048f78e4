// Writes the trace file of this process. All threads share the file, under a lock that is never held during a
// call by the program.
#pragma once

#include <mutex>
#include <string>

#include "traces/native/format/encoder.hpp"

namespace forerun::record {

using traces::native::Field;
using traces::native::Fields;
using traces::native::Kind;
using traces::native::Ticks;

Ticks wall_clock();
std::string read_start_of(const char* path);  // reads the first 4 KiB of a file
std::string command_line();

class Journal {
 public:
  // Begins with a description of the process and its machine.
  explicit Journal(const std::string& folder);

  void add(Field thread_number, const traces::native::Record& record);
  void add(const traces::native::Record& record);  // for a record that belongs to no thread

  // A definition gets its id as its first field. Ids count from 1, for each kind.
  Field define(Kind kind, Fields fields, std::string_view text = {});
  void add_fact(std::string_view name, std::string_view value);

  // Returns false in the child of a vfork or a bare clone, which still has its parent's journal.
  bool is_owner() const;

  void flush();

  // Writes every later record at once. After its end a process may still make calls, as when libc flushes its
  // streams, but gets no further chance to flush the journal.
  void flush_from_now_on();

 private:
  void append(const traces::native::Record& record);
  void write_block();

  std::mutex mutex_;
  int owner_;
  std::string path_;
  traces::native::Encoder encoder_;
  std::array<Field, traces::native::recorder_kinds> defined_{};
  Field latest_thread_ = 0;
  Ticks due_{};
  Ticks flush_interval_ =
      std::chrono::milliseconds(20);  // the most that a kill -9 can lose; grows to a second
  std::size_t written_ = 0;
  bool has_failed_ = false;
};

void print_warning(const std::string& message);

}  // namespace forerun::record
