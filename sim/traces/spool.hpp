// Holds the operations of many threads in one temporary file, with one block per thread in memory.
// A reader converts its whole trace into a spool first. Errors therefore come before the simulation starts,
// threads may be interleaved in any way, and neither memory nor the number of open files grows with the
// trace.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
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

  // Threads are numbered from 0, and are created when they are first used.
  void append(int thread, const Operation& operation) { add(thread, operation, false); }
  // Takes more space than `append`.
  Position append_rewritable(int thread, const Operation& operation) { return add(thread, operation, true); }

  // Replaces an operation that is rewritable, once a later record has completed it. Neither may have items in
  // a span.
  void rewrite(int thread, Position position, const Operation& operation);

  // Removes all operations of the thread.
  void clear(int thread);

  // Returns the number of the thread's operations.
  std::int64_t size(int thread) const {
    return thread < std::ssize(threads_) ? threads_[thread].operations : 0;
  }

  // The spool must outlive the stream.
  std::unique_ptr<OperationStream> open(int thread) const;

 private:
  class Reader;

  // An operation is stored as the words in which it differs from the first operation of its type.
  using Word = std::uint64_t;
  using Words = std::array<Word, sizeof(Operation) / sizeof(Word)>;

  // Each block ends with the number of the thread's next block.
  struct Thread {
    std::vector<Word> tail;
    std::int64_t first_block = 0;
    std::int64_t tail_block = 0;
    std::int64_t operations = 0;
  };

  Thread& thread_at(int thread);
  Position add(int thread, const Operation& operation, bool is_rewritable);
  std::span<const Word> encode(const Operation& operation, bool is_rewritable);
  Position put(Thread& thread, std::span<const Word> words);

  std::vector<Thread> threads_;
  std::array<std::optional<Words>, std::variant_size_v<Operation::Action>> first_of_type_;
  std::array<Word, std::tuple_size_v<Words> + 1> encoded_{};
  std::int64_t blocks_ = 0;
  ScratchFile file_;
};

}  // namespace forerun::traces
