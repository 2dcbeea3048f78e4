#include <ranges>
#include <utility>

#include "traces/native/operations.hpp"

namespace forerun::traces::native {
namespace {

template <class Value>
Field encode_field(Value value) {
  if constexpr (requires { value.value(); }) {
    return to_field(value.value());
  } else if constexpr (std::is_same_v<Value, double>) {
    return to_field(value);
  } else if constexpr (std::is_same_v<Value, RecorderOnly>) {
    return 0;
  } else {
    return static_cast<Field>(value);
  }
}

}  // namespace

OperationWriter::OperationWriter(int ranks, Sink sink) : sink_(std::move(sink)) {
  const auto world = Communicator::world(ranks);
  id_of(&world);
}

void OperationWriter::put(Kind kind, std::vector<Field> fields, std::span<const Field> more,
                          std::string_view text) {
  fields.insert(fields.end(), more.begin(), more.end());
  sink_({kind, fields, text});
}

Field OperationWriter::id_of(const Communicator* communicator) {
  if (communicator == nullptr) return none;
  if (communicators_.insert(communicator->id()).second) {
    std::vector<int> members(communicator->size());
    for (int i = 0; i < communicator->size(); ++i) members[i] = communicator->rank_at(i);
    std::vector<Field> runs;
    append_runs(runs, members);
    put(Kind::communicator, {communicator->id() + 1, none}, runs);
  }
  return communicator->id() + 1;
}

Field OperationWriter::id_of(const FileSet* files) {
  const auto [entry, is_new] = files_.try_emplace(files, std::ssize(files_) + 1);
  if (!is_new) return entry->second;
  put(Kind::file, {entry->second, 1, encode_field(files->stripe_size), files->stripe_count, files->is_shared},
      {}, files->name);
  std::vector<Field> components;
  for (const auto& [end, size, count, pool] : files->components)
    components.insert(components.end(),
                      {end < Bytes::infinite() ? encode_field(end) : 0, encode_field(size), count});
  const auto& hints = files->hints;
  put(Kind::file_settings,
      {entry->second, encode_field(files->tier), encode_field(files->caching),
       encode_field(files->is_copied_whole() ? files->staging : FileSet::Staging::none),
       encode_field(files->directory), files->count, encode_field(files->size), hints.aggregators,
       encode_field(hints.buffer), encode_field(hints.read_sieve), encode_field(hints.write_sieve),
       encode_field(hints.gathers_reads), encode_field(hints.gathers_writes),
       encode_field(hints.sieves_reads), encode_field(hints.sieves_writes)},
      components);
  const auto& logged = files->logged;
  auto pools = files->pool;
  for (const auto& component : files->components) pools += "\n" + component.pool;
  put(Kind::file_options,
      {entry->second, hints.per_node, hints.per_target,
       encode_field(hints.recorded) + (hints.is_threaded ? threaded_library : 0), logged.has_stripes,
       logged.targets, logged.exchange_rate < Bandwidth::infinite() ? encode_field(logged.exchange_rate) : 0},
      std::vector<Field>(logged.first_targets.begin(), logged.first_targets.end()), pools);
  return entry->second;
}

template <class Op>
void OperationWriter::write_fields(const Op& operation) {
  using enum OperationField::Role;
  if (!Op::type.record) throw std::logic_error(std::string(Op::type.title) + " cannot be stored in a trace");
  Field kind = *Op::type.record;
  Field flag = 0;
  fields_.clear();
  for_each_field(operation, [&]<class T>(const OperationField& field, const T& member) {
    if constexpr (std::is_pointer_v<T>) {
      fields_.push_back(id_of(member));
    } else if constexpr (std::ranges::range<T>) {
      for (const auto item : member) fields_.push_back(encode_field(item));
    } else if (field.role == next_record) {
      kind += encode_field(member);
    } else if (field.role == gpu_flag) {
      flag = encode_field(member) * kind_on_gpu;
    } else if (field.role != call_time) {
      fields_.push_back(encode_field(member) + std::exchange(flag, 0));
    }
  });
  sink_({static_cast<Kind>(kind), fields_});
}

void OperationWriter::write(const Operation::Action& action) {
  std::visit([this](const auto& operation) { write_fields(operation); }, action);
}

}  // namespace forerun::traces::native
