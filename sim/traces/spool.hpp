// Holds the operations of many threads in one temporary file, with one block of each in memory.
// A reader converts its whole trace into a spool first. So errors come before the simulation starts, threads
// may be interleaved in any way, and neither memory nor open files grow with the trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/io/scratch_file.hpp"
#include "ops/operation.hpp"

namespace forerun::traces {

class Spool {
 public:
  struct Position {
    std::int64_t block = 0;
    std::size_t offset = 0;
  };

  // Threads are numbered from 0, and come into being when they are first used.
  Position append(int thread, const Operation& operation);

  // Replaces an operation that has no span with another of its kind, once a later record has completed it.
  void rewrite(int thread, Position position, const Operation& operation);

  // In operations.
  std::int64_t size(int thread) const {
    return thread < std::ssize(threads_) ? threads_[thread].operations : 0;
  }

  // The spool must outlive the stream.
  std::unique_ptr<OperationStream> open(int thread) const;

 private:
  class Reader;

  // Each block ends in the number of the thread's next one.
  struct Thread {
    std::vector<std::byte> tail;
    std::int64_t first_block = 0;
    std::int64_t tail_block = 0;
    std::int64_t operations = 0;
  };

  Thread& thread_at(int thread);
  Position put(Thread& thread, std::span<const std::byte> bytes);

  std::vector<Thread> threads_;
  std::int64_t blocks_ = 0;
  ScratchFile file_;
};

}  // namespace forerun::traces
