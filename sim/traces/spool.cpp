#include "traces/spool.hpp"

#include <cstring>

namespace forerun {
namespace {

// The file never outlives the process, so operations are stored as they lie in memory, pointers and all.
static_assert(std::is_trivially_copyable_v<Operation>);

constexpr std::size_t block_size = 4096;
constexpr std::size_t payload_size = block_size - sizeof(std::int64_t);

template <class T>
std::span<const std::byte> as_bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

// Calls `visit` on the operation's span, if it has one.
template <class Op, class Visit>
void with_span(Op& operation, const Visit& visit) {
  if (auto* wait = std::get_if<op::Wait>(&operation.action)) visit(wait->requests);
  if (auto* control = std::get_if<op::Control>(&operation.action)) visit(control->requests);
  if (auto* signal = std::get_if<op::Signal>(&operation.action)) visit(signal->gates);
  if (auto* collective = std::get_if<op::Collective>(&operation.action)) visit(collective->blocks);
  if (auto* view = std::get_if<op::ViewAccess>(&operation.action)) visit(view->shape);
  if (auto* selection = std::get_if<op::Selection>(&operation.action)) visit(selection->boxes);
}

}  // namespace

class Spool::Reader : public OperationStream {
 public:
  Reader(const Spool& spool, const Lane& lane) : spool_(spool), lane_(lane) { load(lane.first_block); }

  bool next(const Outcome& /*latest*/, Operation& operation) override {
    if (yielded_ == lane_.operations) return false;
    ++yielded_;
    take(operation);
    with_span(operation, [this]<class T>(std::span<const T>& span) {
      auto& items = std::get<std::vector<T>>(items_);
      items.resize(span.size());
      for (auto& item : items) take(item);
      span = items;
    });
    return true;
  }

  double progress() const override {
    return lane_.operations == 0 ? 1 : static_cast<double>(yielded_) / static_cast<double>(lane_.operations);
  }

 private:
  void load(std::int64_t block) {
    offset_ = 0;
    data_ = lane_.tail.data();
    if (block == lane_.tail_block) return;
    buffer_.resize(block_size);
    data_ = buffer_.data();
    spool_.file_.read(block * block_size, buffer_);
  }

  template <class T>
  void take(T& value) {
    if (offset_ + sizeof(T) > payload_size) {
      std::int64_t following = 0;
      std::memcpy(&following, data_ + payload_size, sizeof following);
      load(following);
    }
    std::memcpy(&value, data_ + offset_, sizeof(T));
    offset_ += sizeof(T);
  }

  const Spool& spool_;
  const Lane& lane_;
  std::vector<std::byte> buffer_;
  const std::byte* data_ = nullptr;
  std::size_t offset_ = 0;
  std::int64_t yielded_ = 0;
  std::tuple<std::vector<Label>, std::vector<Bytes>> items_;
};

Spool::Position Spool::append(int lane, const Operation& operation) {
  auto& into = lane_at(lane);
  ++into.operations;
  const auto position = put(into, as_bytes_of(operation));
  with_span(operation, [&](const auto& span) {
    for (const auto& item : span) put(into, as_bytes_of(item));
  });
  return position;
}

void Spool::rewrite(int lane, Position position, const Operation& operation) {
  auto& into = lane_at(lane);
  if (position.block == into.tail_block) {
    std::memcpy(into.tail.data() + position.offset, &operation, sizeof operation);
  } else {
    file_.write(position.block * block_size + position.offset, as_bytes_of(operation));
  }
}

std::unique_ptr<OperationStream> Spool::open(int lane) const {
  static const Lane empty;
  return std::make_unique<Reader>(*this, lane < std::ssize(lanes_) ? lanes_[lane] : empty);
}

Spool::Lane& Spool::lane_at(int lane) {
  for (; std::ssize(lanes_) <= lane; ++blocks_) {
    lanes_.push_back({.first_block = blocks_, .tail_block = blocks_});
  }
  return lanes_[lane];
}

// A value never straddles two blocks.
Spool::Position Spool::put(Lane& lane, std::span<const std::byte> bytes) {
  if (lane.tail.size() + bytes.size() > payload_size) {
    const auto following = blocks_++;
    lane.tail.reserve(block_size);
    lane.tail.resize(block_size);
    std::memcpy(lane.tail.data() + payload_size, &following, sizeof following);
    file_.write(lane.tail_block * block_size, lane.tail);
    lane.tail.clear();
    lane.tail_block = following;
  }
  const Position position{lane.tail_block, lane.tail.size()};
  lane.tail.insert(lane.tail.end(), bytes.begin(), bytes.end());
  return position;
}

}  // namespace forerun
