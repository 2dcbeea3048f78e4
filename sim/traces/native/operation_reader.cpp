#include <algorithm>
#include <sstream>

#include "ops/box.hpp"
#include "traces/native/fields.hpp"
#include "traces/native/operations.hpp"
#include "traces/native/selections.hpp"

namespace forerun::traces::native {
namespace {

std::vector<Rank> decode_members(const std::vector<Field>& runs, int ranks) {
  std::vector<Rank> members;
  for (std::size_t i = 0; i + 2 < runs.size(); i += 3) {
    const Field first = checked_range(runs[i], 0, ranks);
    const Field stride = checked_range(runs[i + 1], -ranks, ranks);
    for (Field step = 0, count = checked_range(runs[i + 2], 1, ranks - std::ssize(members)); step < count;
         ++step)
      members.push_back(static_cast<Rank>(checked_range(first + step * stride, 0, ranks - 1)));
  }
  if (members.empty()) throw Malformed("a communicator has no members");
  return members;
}

void read_settings(Fields f, FileSet& files) {
  using Use = IoHints::Use;
  files.tier = checked_enum(f[1], FileSet::Tier::burst_buffer);
  files.caching = checked_enum(f[2], FileSet::Caching::direct);
  files.staging = checked_enum(f[3], FileSet::Staging::share);
  files.directory = checked_enum(f[4], FileSet::Directory::striped);
  files.count = checked_range(f[5], 1, Field{1} << 62U);
  files.size = checked_quantity<Bytes>(f[6]);
  files.hints = {checked_int(f[7]),
                 checked_quantity<Bytes>(f[8]),
                 checked_quantity<Bytes>(f[9]),
                 checked_quantity<Bytes>(f[10]),
                 checked_enum(f[11], Use::disable),
                 checked_enum(f[12], Use::disable),
                 checked_enum(f[13], Use::disable),
                 checked_enum(f[14], Use::disable)};
  for (std::size_t i = 15; i + 2 < f.size(); i += 3)
    files.components.push_back({f[i] == 0 ? Bytes::infinite() : checked_quantity<Bytes>(f[i]),
                                checked_quantity<Bytes>(f[i + 1]), checked_int(f[i + 2], -1)});
}

// The text has the pool of the set, and then a line with the pool of each component.
void read_options(const Record& record, FileSet& files) {
  const auto& f = record.fields;
  files.hints.per_node = checked_int(f[1], IoHints::every_rank);
  files.hints.per_target = checked_int(f[2]);
  files.hints.is_threaded = (f[3] & threaded_library) != 0;
  files.hints.recorded = checked_enum(f[3] & ~threaded_library, IoHints::Library::ompio);
  files.logged = {.has_stripes = f[4] != 0, .targets = checked_int(f[5])};
  if (const auto rate = checked_quantity<Bandwidth>(f[6]); rate > Bandwidth())
    files.logged.exchange_rate = rate;
  for (const Field target : f.subspan(7)) files.logged.first_targets.push_back(checked_int(target, -1));
  std::istringstream pools{std::string(record.text)};
  std::getline(pools, files.pool);
  for (auto& component : files.components) std::getline(pools, component.pool);
}

}  // namespace

Seconds to_seconds(Ticks time) {
  return Seconds(std::chrono::duration<double>(time).count());
}

const Communicator& Definitions::communicator(const Origin& origin, int earlier) {
  const Communicator*& cached = communicators_[{origin, earlier}];
  if (cached != nullptr) return *cached;
  const bool is_world = earlier == 0 && origin == Origin{nullptr, {0, 1, ranks()}};
  cached =
      is_world ? &recording_.world() : &recording_.add_communicator(decode_members(origin.second, ranks()));
  return *cached;
}

Definitions::File Definitions::file(const Record& definition) {
  const auto& fields = definition.fields;
  const std::string name(definition.text);
  if (fields[1] != 0)
    return {&recording_.add_files(
                {name, checked_quantity<Bytes>(fields[2]), checked_int(fields[3], -1), fields[4] != 0}),
            0};
  const auto [set, index] = recording_.file_at(name);
  return {set, index};
}

Dataset* Definitions::dataset(Dataset described) {
  Dataset*& cached = datasets_[{described.files, described.index, described.name, described.shape.size(),
                                described.chunk, described.cache_bytes, described.is_parallel}];
  if (cached == nullptr || described.name.empty()) cached = &recording_.add_dataset(described);
  for (std::size_t i = 0; i < described.shape.size(); ++i)
    cached->shape[i] = std::max(cached->shape[i], described.shape[i]);
  return cached;
}

const std::string& OperationReader::path_of(Field file) const {
  const auto [set, index] = find_definition(files_, file);
  return set->paths.empty() ? set->name : set->paths[index];
}

Rank OperationReader::peer(Field field) const {
  return static_cast<Rank>(checked_range(field, no_peer, shared_.ranks() - 1));
}

template <class T>
void OperationReader::read_field(const OperationField& field, Field value, T& member) {
  if constexpr (std::is_same_v<T, const Communicator*>) {
    member = value == none && field.low == none ? nullptr : find_definition(communicators_, value);
  } else if constexpr (std::is_same_v<T, const FileSet*>) {
    file_ = find_definition(files_, value);
    member = file_.set;
  } else if constexpr (std::is_same_v<T, bool>) {
    member = value != 0;
  } else if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(checked_range(value, 0, field.high));
  } else if constexpr (std::is_integral_v<T>) {
    if (field.role == OperationField::Role::file_index && !file_.set->paths.empty()) value = file_.index;
    const Field high = field.role == OperationField::Role::peer ? shared_.ranks() - 1 : field.high;
    member =
        static_cast<T>(checked_range(value, field.low, std::min<Field>(high, std::numeric_limits<T>::max())));
  } else if constexpr (!std::is_same_v<T, RecorderOnly>) {
    member = checked_quantity<T>(value);
  }
}

template <class Op>
std::optional<Operation::Action> OperationReader::read_operation(const Record& record, Rank rank) {
  using enum OperationField::Role;
  Op operation;
  Fields rest = record.fields;
  Field flag = 0;
  for_each_field(operation, [&]<class T>(const OperationField& field, T& member) {
    if constexpr (std::is_same_v<T, std::span<const Bytes>>) {
      blocks_.clear();
      for (const Field block : rest) blocks_.push_back(checked_quantity<Bytes>(block));
      member = blocks_;
    } else if constexpr (std::is_same_v<T, Fields>) {
      member = rest;
    } else if (field.role == next_record) {
      read_field(field, static_cast<Field>(record.kind) - *Op::type.record, member);
    } else if (field.role == gpu_flag) {
      read_field(field, flag = rest.front() & kind_on_gpu, member);
    } else if (field.role == call_time) {
      read_field(field, to_field(to_seconds(record.timing.value_or(Timing()).call).value()), member);
    } else if (!rest.empty()) {
      read_field(field, rest.front() - std::exchange(flag, 0), member);
      rest = rest.subspan(1);
    }
  });
  if constexpr (requires { operation.is_valid(rank); }) {
    if (!operation.is_valid(rank))
      throw Malformed("the fields of a " + std::string(Op::type.record_name) +
                      " record contradict each other");
  }
  // The size of a recorded file is the furthest offset that the recording reached.
  if constexpr (std::is_same_v<Op, op::FileAccess>) {
    if (auto& sizes = file_.set->sizes; !file_.set->paths.empty())
      sizes[operation.index] = std::max(sizes[operation.index], operation.offset + operation.bytes);
  }
  if constexpr (std::is_same_v<Op, op::FileMetadata>) {
    if (operation.action == FileAction::close) open_mpi_files_.erase({operation.files, operation.index});
  }
  return operation;
}

std::optional<Operation::Action> OperationReader::read_any_operation(const Record& record, Rank rank) {
  static const auto readers = [] {
    std::array<decltype(&OperationReader::read_any_operation), std::numeric_limits<std::uint8_t>::max() + 1>
        by_kind{};
    for_each_operation_type([&]<class Op>(const Op& operation) {
      if constexpr (Op::type.record.has_value()) {
        const auto reader = by_kind.at(*Op::type.record) = &OperationReader::read_operation<Op>;
        for_each_field(operation, [&](const OperationField& field, const auto& /*member*/) {
          if (field.role == OperationField::Role::next_record) by_kind.at(*Op::type.record + 1) = reader;
        });
      }
    });
    return by_kind;
  }();
  const auto reader = readers[static_cast<std::size_t>(record.kind)];
  return reader != nullptr ? (this->*reader)(record, rank) : std::nullopt;
}

std::optional<Operation::Action> OperationReader::selection(Fields fields) {
  const auto& [dataset, shape] = find_definition(datasets_, fields[0]);
  if (dataset == nullptr) return std::nullopt;
  boxes_ = decode_boxes(fields.subspan(4), shape);
  double covered = 0;
  for (auto i = boxes_.begin(); i != boxes_.end(); i += 2 * std::ssize(shape))
    covered += static_cast<double>(volume({i + std::ssize(shape), i + 2 * std::ssize(shape)}));
  const auto* opened = opened_through_mpi(dataset->files, dataset->index);
  const Communicator* members = opened != nullptr ? opened->communicator : nullptr;
  return op::Selection{
      .dataset = dataset,
      .index = dataset->index,
      .communicator = fields[2] != 0 ? members : nullptr,
      .boxes = boxes_,
      .writes = fields[1] != 0,
      .is_recorded = true,
      .density = std::clamp(static_cast<double>(fields[3]) / std::max(covered, 1.0), 0.0, 1.0),
      .is_file_writable = opened != nullptr && opened->is_writable};
}

std::optional<Operation::Action> OperationReader::allocation(Fields fields) {
  if (fields.size() < 2 || fields[0] == none) return std::nullopt;
  const auto& [dataset, shape] = find_definition(datasets_, fields[0]);
  const auto* opened = dataset != nullptr ? opened_through_mpi(dataset->files, dataset->index) : nullptr;
  if (opened == nullptr || opened->communicator == nullptr) return std::nullopt;
  dataset->is_filled = fields[1] != 0;
  boxes_.assign(shape.size(), 0);
  boxes_.insert(boxes_.end(), shape.begin(), shape.end());
  return op::Selection{.dataset = dataset,
                       .index = dataset->index,
                       .communicator = opened->communicator,
                       .boxes = boxes_,
                       .writes = true,
                       .is_recorded = true,
                       .allocates = true,
                       .is_file_writable = true};
}

void OperationReader::define_dataset(const Record& record) {
  auto described = decode_dataset(record);
  const auto [set, index] = find_definition(files_, record.fields[1]);
  described.files = set;
  described.index = index;
  described.is_parallel = opened_through_mpi(set, index) != nullptr;
  if (!set->paths.empty() && described.chunk.empty())
    set->sizes[index] = std::max(set->sizes[index],
                                 to_bytes(described.address + volume(described.shape) * described.element));
  datasets_[record.fields[0]] = {described.shape.empty() ? nullptr : shared_.dataset(described),
                                 described.shape};
}

void OperationReader::define_mpi_file(Fields fields) {
  const auto file = find_definition(files_, fields[1]);
  mpi_files_[fields[0]] = {file, fields[2] == none ? nullptr : find_definition(communicators_, fields[2]),
                           fields.size() < 4 || fields[3] == 0};
  open_mpi_files_[{file.set, file.index}] = fields[0];
}

const OperationReader::MpiFile& OperationReader::mpi_file(Field id) const {
  return find_definition(mpi_files_, id);
}

const OperationReader::MpiFile* OperationReader::opened_through_mpi(const FileSet* files,
                                                                    std::int64_t index) const {
  const auto found = open_mpi_files_.find({files, index});
  return found != open_mpi_files_.end() ? &mpi_file(found->second) : nullptr;
}

std::optional<Operation::Action> OperationReader::read(const Record& record, Rank rank) {
  const auto& f = record.fields;
  switch (record.kind) {
    case Kind::communicator: {
      const Definitions::Origin origin{f[1] == none ? nullptr : find_definition(communicators_, f[1]),
                                       {f.begin() + 2, f.end()}};
      communicators_[f[0]] = &shared_.communicator(origin, origins_[origin]++);
      return std::nullopt;
    }
    case Kind::file: files_[f[0]] = shared_.file(record); return std::nullopt;
    case Kind::file_settings: read_settings(f, *find_definition(files_, f[0]).set); return std::nullopt;
    case Kind::file_options: read_options(record, *find_definition(files_, f[0]).set); return std::nullopt;
    case Kind::dataset: define_dataset(record); return std::nullopt;
    case Kind::mpi_file: define_mpi_file(f); return std::nullopt;
    case Kind::old_view_access:
      old_fields_.assign(f.begin(), f.end());
      old_fields_.insert(old_fields_.begin() + 4, {0, 1});
      return read_operation<op::ViewAccess>({record.kind, old_fields_}, rank);
    case Kind::link:
      if (Dataset* unnamed = find_definition(datasets_, f[0]).first) unnamed->name = record.text;
      return std::nullopt;
    case Kind::selection: return selection(f);
    default: return read_any_operation(record, rank);
  }
}

}  // namespace forerun::traces::native
