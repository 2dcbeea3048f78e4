#include <algorithm>

#include "ops/box.hpp"
#include "ops/strided.hpp"
#include "traces/native/fields.hpp"
#include "traces/native/operations.hpp"
#include "traces/native/selections.hpp"

namespace forerun::traces::native {
namespace {

// Of the fields that a record may add to its layout.
Field optional(Fields fields, std::size_t at, Field otherwise = 0) {
  return at < fields.size() ? fields[at] : otherwise;
}

std::vector<Rank> members_of(const std::vector<Field>& runs, int ranks) {
  std::vector<Rank> members;
  for (std::size_t at = 0; at + 2 < runs.size(); at += 3) {
    const Field first = within(runs[at], 0, ranks);
    const Field stride = within(runs[at + 1], -ranks, ranks);
    for (Field step = 0, count = within(runs[at + 2], 1, ranks - std::ssize(members)); step < count; ++step)
      members.push_back(static_cast<Rank>(within(first + step * stride, 0, ranks - 1)));
  }
  if (members.empty()) throw Malformed("a communicator has no members");
  return members;
}

void read_settings(Fields f, FileSet& files) {
  using Use = IoHints::Use;
  files.tier = choice(f[1], FileSet::Tier::burst_buffer);
  files.caching = choice(f[2], FileSet::Caching::direct);
  files.staging = choice(f[3], FileSet::Staging::share);
  files.has_own_directories = f[4] != 0;
  files.count = within(f[5], 1, Field{1} << 62U);
  files.size = amount<Bytes>(f[6]);
  files.hints = {integer(f[7]),
                 amount<Bytes>(f[8]),
                 amount<Bytes>(f[9]),
                 amount<Bytes>(f[10]),
                 choice(f[11], Use::disable),
                 choice(f[12], Use::disable),
                 choice(f[13], Use::disable),
                 choice(f[14], Use::disable)};
  for (std::size_t at = 15; at + 2 < f.size(); at += 3)
    files.components.push_back({f[at] == 0 ? Bytes::infinite() : amount<Bytes>(f[at]),
                                amount<Bytes>(f[at + 1]), integer(f[at + 2], -1)});
}

}  // namespace

Seconds to_seconds(Ticks time) {
  return Seconds(std::chrono::duration<double>(time).count());
}

const Communicator& Definitions::communicator(const Origin& origin, int earlier) {
  const Communicator*& known = communicators_[{origin, earlier}];
  if (known != nullptr) return *known;
  const bool is_world = earlier == 0 && origin == Origin{nullptr, {0, 1, ranks()}};
  known = is_world ? &recording_.world() : &recording_.add_communicator(members_of(origin.second, ranks()));
  return *known;
}

Definitions::File Definitions::file(const Record& definition) {
  const auto& fields = definition.fields;
  const std::string name(definition.text);
  if (fields[1] != 0)
    return {&recording_.add_files({name, amount<Bytes>(fields[2]), integer(fields[3], -1), fields[4] != 0}),
            0};
  const auto [set, index] = recording_.file_at(name);
  return {set, index};
}

Dataset* Definitions::dataset(Dataset described) {
  Dataset*& known = datasets_[{described.files, described.index, described.name, described.shape.size(),
                               described.chunk, described.cache_bytes}];
  if (known == nullptr || described.name.empty()) known = &recording_.add_dataset(described);
  for (std::size_t at = 0; at < described.shape.size(); ++at)
    known->shape[at] = std::max(known->shape[at], described.shape[at]);
  return known;
}

const std::string& OperationReader::path_of(Field file) const {
  const auto [set, index] = defined(files_, file);
  return set->paths.empty() ? set->name : set->paths[index];
}

Rank OperationReader::peer(Field field) const {
  return static_cast<Rank>(within(field, no_peer, shared_.ranks() - 1));
}

const Communicator* OperationReader::communicator(Field id) const {
  return id == none ? nullptr : defined(communicators_, id);
}

op::Collective OperationReader::collective(Fields fields, Rank rank) {
  const Communicator* among = defined(communicators_, fields[1]);
  blocks_.clear();
  for (const Field block : fields.subspan(5)) blocks_.push_back(amount<Bytes>(block));
  if (among->member_of(rank) == Communicator::not_a_member ||
      (!blocks_.empty() && std::ssize(blocks_) != among->size()))
    throw Malformed("a collective does not fit its communicator");
  return {among,
          amount<Bytes>(fields[3]),
          blocks_,
          fields[4],
          static_cast<int>(within(fields[2], 0, among->size() - 1)),
          choice(fields[0] & ~kind_on_gpu, CollectiveKind::exscan),
          (fields[0] & kind_on_gpu) != 0};
}

op::GpuCollective OperationReader::gpu_collective(Fields fields, Rank rank) const {
  const Communicator* among = defined(communicators_, fields[1]);
  const auto kind = choice(fields[0], CollectiveKind::exscan);
  if (among->member_of(rank) == Communicator::not_a_member || !is_in_nccl(kind))
    throw Malformed("a collective does not fit its communicator");
  return {among,
          amount<Bytes>(fields[3]),
          integer(fields[4], no_stream),
          static_cast<int>(within(fields[2], 0, among->size() - 1)),
          static_cast<int>(within(fields[5], 0, among->size())),
          kind,
          fields[6] != 0};
}

op::GpuMessage OperationReader::gpu_message(Fields fields) const {
  return {defined(communicators_, fields[0]),
          amount<Bytes>(fields[2]),
          peer(within(fields[1], 0, most_ranks)),
          integer(fields[3], no_stream),
          fields[4] != 0,
          fields[5] != 0,
          fields[6] != 0};
}

op::FileAccess OperationReader::access(const Record& record) const {
  const auto& fields = record.fields;
  const auto [set, index] = defined(files_, fields[0]);
  op::FileAccess call{.files = set,
                      .index = set->paths.empty() ? within(fields[1], 0, Field{1} << 62U) : index,
                      .writes = record.kind == Kind::write,
                      .recorded = to_seconds(record.timing.value_or(Timing()).call)};
  if (record.kind == Kind::metadata) return call;
  call.offset = amount<Bytes>(fields[2]);
  call.bytes = amount<Bytes>(fields[3]);
  call.is_metadata = optional(fields, 4) != 0;
  if (!set->paths.empty()) set->sizes[index] = std::max(set->sizes[index], call.offset + call.bytes);
  return call;
}

op::ViewAccess OperationReader::view_access(Fields fields, Rank rank) const {
  const Communicator* among = communicator(fields[2]);
  if (!Strided::is_valid(fields.subspan(4)) ||
      (among != nullptr && among->member_of(rank) == Communicator::not_a_member))
    throw Malformed("a view is not well formed");
  return {defined(files_, fields[0]).set, within(fields[1], 0, Field{1} << 62U), among, fields.subspan(4),
          fields[3] != 0};
}

std::optional<Operation::Action> OperationReader::selection(Fields fields) {
  const auto& [dataset, shape] = defined(datasets_, fields[0]);
  if (dataset == nullptr) return std::nullopt;
  boxes_ = boxes_of(fields.subspan(4), shape);
  double covered = 0;
  for (auto at = boxes_.begin(); at != boxes_.end(); at += 2 * std::ssize(shape))
    covered += static_cast<double>(volume({at + std::ssize(shape), at + 2 * std::ssize(shape)}));
  return op::Selection{dataset,
                       dataset->index,
                       fields[2] != 0 ? &shared_.world() : nullptr,
                       boxes_,
                       fields[1] != 0,
                       true,
                       std::clamp(static_cast<double>(fields[3]) / std::max(covered, 1.0), 0.0, 1.0)};
}

std::optional<Operation::Action> OperationReader::read(const Record& record, Rank rank) {
  const auto& f = record.fields;
  switch (record.kind) {
    case Kind::communicator: {
      const Definitions::Origin origin{communicator(f[1]), {f.begin() + 2, f.end()}};
      communicators_[f[0]] = &shared_.communicator(origin, origins_[origin]++);
      return std::nullopt;
    }
    case Kind::file: files_[f[0]] = shared_.file(record); return std::nullopt;
    case Kind::file_settings: read_settings(f, *defined(files_, f[0]).set); return std::nullopt;
    case Kind::dataset: {
      auto described = dataset_of(record);
      const auto [set, index] = defined(files_, f[1]);
      described.files = set;
      described.index = index;
      if (!set->paths.empty() && described.chunk.empty())
        set->sizes[index] = std::max(
            set->sizes[index], bytes_of(described.address + volume(described.shape) * described.element));
      datasets_[f[0]] = {described.shape.empty() ? nullptr : shared_.dataset(described), described.shape};
      return std::nullopt;
    }
    case Kind::link:
      if (Dataset* unnamed = defined(datasets_, f[0]).first) unnamed->name = record.text;
      return std::nullopt;
    case Kind::selection: return selection(f);
    case Kind::view_access: return view_access(f, rank);
    case Kind::mark: return op::Mark{choice(f[0], op::Mark::Of::window_round), amount<Bytes>(f[1]).value()};
    case Kind::compute:
      return op::Compute{amount<Seconds>(f[0]), amount<Flops>(f[1]), amount<Bytes>(f[2]),
                         integer(optional(f, 3))};
    case Kind::kernel:
      return op::Kernel{amount<Seconds>(f[0]),
                        amount<Flops>(f[1]),
                        amount<Bytes>(f[2]),
                        integer(optional(f, 3, no_stream), no_stream),
                        choice(optional(f, 4), Precision::fp8),
                        optional(f, 5) != 0,
                        optional(f, 6) != 0};
    case Kind::gpu_sync:
      return op::GpuSync{choice(f[0], op::GpuSync::Action::for_device), integer(f[1]), f[2]};
    case Kind::gpu_memory:
      return op::GpuMemory{f[0], bytes_of(within(f[1], 0, Field{1} << 60U)), integer(f[2]), f[3] != 0,
                           f[4] != 0};
    case Kind::gpu_collective: return gpu_collective(f, rank);
    case Kind::gpu_message: return gpu_message(f);
    case Kind::delay:
      return op::Delay{amount<Seconds>(f[0]), choice(f[1], Category::idle),
                       within(optional(f, 2), 0, Field{1} << 50U)};
    case Kind::send:
      if (f[1] == any_source) throw Malformed("a send has a wildcard");
      return op::Send{
          defined(communicators_, f[0]), peer(f[1]), integer(f[2], any_tag), amount<Bytes>(f[3]), f[4],
          choice(f[5], SendMode::ready), f[6] != 0,  optional(f, 7) != 0};
    case Kind::receive:
      return op::Receive{communicator(f[0]), peer(f[1]), integer(f[2], any_tag), f[4], f[6] != 0};
    case Kind::probe: return op::Probe{communicator(f[0]), peer(f[1]), integer(f[2], any_tag), f[3] != 0};
    case Kind::wait: return op::Wait{f.subspan(2), choice(f[0], op::Wait::Mode::oldest), f[1] != 0};
    case Kind::control: return op::Control{f.subspan(1), choice(f[0], op::Control::Action::free)};
    case Kind::collective: return collective(f, rank);
    case Kind::copy:
      return op::Copy{amount<Bytes>(f[0]), choice(f[1], op::Copy::To::peer),
                      integer(f[2]),       integer(optional(f, 3, no_stream), no_stream),
                      optional(f, 4) != 0, amount<Seconds>(optional(f, 5))};
    case Kind::read:
    case Kind::write: return access(record);
    case Kind::metadata: {
      const auto call = access(record);
      return op::FileMetadata{call.files, call.index, call.recorded,
                              choice(optional(f, 2), FileAction::stage)};
    }
    case Kind::iteration: return op::Iteration{f[0], integer(f[1])};
    case Kind::signal: return op::Signal{f.subspan(1), f[0]};
    case Kind::await: return op::Await{f[0], integer(f[1]), choice(f[2], Category::idle)};
    default: return std::nullopt;
  }
}

}  // namespace forerun::traces::native
