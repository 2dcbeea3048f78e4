#include "traces/spool.hpp"

#include <cstring>
#include <ranges>

namespace forerun::traces {
namespace {

// The file never outlives the process, so operations are stored as raw bytes, including their pointers.
static_assert(std::is_trivially_copyable_v<Operation>);

constexpr std::size_t block_size = 4096;
constexpr std::size_t payload_size = block_size - sizeof(std::int64_t);

template <class T>
std::span<const std::byte> as_bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

// Calls `visit` on each field of the operation that is a span.
void for_each_span(auto& operation, const auto& visit) {
  const auto if_span = [&](const OperationField& /*field*/, auto& member) {
    if constexpr (std::ranges::range<decltype(member)>) visit(member);
  };
  std::visit([&](auto& action) { for_each_field(action, if_span); }, operation.action);
}

}  // namespace

class Spool::Reader : public OperationStream {
 public:
  Reader(const Spool& spool, const Thread& thread) : spool_(spool), thread_(thread) {
    load(thread.first_block);
  }

  bool next(const Outcome& /*latest*/, Operation& operation) override {
    if (yielded_ == thread_.operations) return false;
    ++yielded_;
    read_value(operation);
    for_each_span(operation, [this]<class T>(std::span<const T>& span) {
      auto& items = std::get<std::vector<T>>(items_);
      items.resize(span.size());
      for (auto& item : items) read_value(item);
      span = items;
    });
    return true;
  }

  double progress() const override {
    return thread_.operations == 0 ? 1
                                   : static_cast<double>(yielded_) / static_cast<double>(thread_.operations);
  }

 private:
  void load(std::int64_t block) {
    offset_ = 0;
    data_ = thread_.tail.data();
    if (block == thread_.tail_block) return;
    buffer_.resize(block_size);
    data_ = buffer_.data();
    spool_.file_.read(block * block_size, buffer_);
  }

  template <class T>
  void read_value(T& value) {
    if (offset_ + sizeof(T) > payload_size) {
      std::int64_t next_block = 0;
      std::memcpy(&next_block, data_ + payload_size, sizeof next_block);
      load(next_block);
    }
    std::memcpy(&value, data_ + offset_, sizeof(T));
    offset_ += sizeof(T);
  }

  const Spool& spool_;
  const Thread& thread_;
  std::vector<std::byte> buffer_;
  const std::byte* data_ = nullptr;
  std::size_t offset_ = 0;
  std::int64_t yielded_ = 0;
  std::tuple<std::vector<Label>, std::vector<Bytes>> items_;
};

Spool::Position Spool::append(int thread, const Operation& operation) {
  auto& target = thread_at(thread);
  ++target.operations;
  const auto position = put(target, as_bytes_of(operation));
  for_each_span(operation, [&](const auto& span) {
    for (const auto& item : span) put(target, as_bytes_of(item));
  });
  return position;
}

void Spool::rewrite(int thread, Position position, const Operation& operation) {
  auto& target = thread_at(thread);
  if (position.block == target.tail_block) {
    std::memcpy(target.tail.data() + position.offset, &operation, sizeof operation);
  } else {
    file_.write(position.block * block_size + position.offset, as_bytes_of(operation));
  }
}

std::unique_ptr<OperationStream> Spool::open(int thread) const {
  static const Thread empty;
  return std::make_unique<Reader>(*this, thread < std::ssize(threads_) ? threads_[thread] : empty);
}

Spool::Thread& Spool::thread_at(int thread) {
  for (; std::ssize(threads_) <= thread; ++blocks_) {
    threads_.push_back({.first_block = blocks_, .tail_block = blocks_});
  }
  return threads_[thread];
}

// A value never straddles two blocks.
Spool::Position Spool::put(Thread& thread, std::span<const std::byte> bytes) {
  if (thread.tail.size() + bytes.size() > payload_size) {
    const auto next_block = blocks_++;
    thread.tail.reserve(block_size);
    thread.tail.resize(block_size);
    std::memcpy(thread.tail.data() + payload_size, &next_block, sizeof next_block);
    file_.write(thread.tail_block * block_size, thread.tail);
    thread.tail.clear();
    thread.tail_block = next_block;
  }
  const Position position{thread.tail_block, thread.tail.size()};
  thread.tail.insert(thread.tail.end(), bytes.begin(), bytes.end());
  return position;
}

}  // namespace forerun::traces
