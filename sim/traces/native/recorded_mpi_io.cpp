#include "traces/native/recorded_mpi_io.hpp"

#include "traces/native/mpi_hints.hpp"

namespace forerun::traces::native {
namespace {

std::string fact_of(const Process& process, const std::string& name) {
  const auto found = process.facts.find(name);
  return found != process.facts.end() ? found->second : "";
}

// A recording by forerun 0.1.0 names only the MPI library.
IoHints::Library library_of(const Process& process) {
  const auto chosen = fact_of(process, "mpi_io");
  const bool is_ompio =
      chosen.empty() ? fact_of(process, "mpi").starts_with("Open MPI") : chosen.starts_with("ompio");
  return is_ompio ? IoHints::Library::ompio : IoHints::Library::romio;
}

// The record has no datatype for a buffer of a basic type.
Bytes memory_piece_of(Fields datatype) {
  const auto type = datatype.empty() ? std::nullopt : decode_datatype(datatype);
  if (!type || type->blocks.bytes() == 0 || type->is_contiguous()) return {};
  return to_bytes(type->blocks.bytes()) / static_cast<double>(type->blocks.pieces());
}

}  // namespace

Operation::Action RecordedMpiIo::Held::restored() const {
  auto result = action;
  if (auto* view = std::get_if<op::ViewAccess>(&result)) view->shape = shape;
  return result;
}

RecordedMpiIo::RecordedMpiIo(const Process& process, Shared& shared, OperationReader& operations,
                             const RecordingStats& stats)
    : shared_(shared),
      operations_(operations),
      stats_(stats),
      library_(library_of(process)),
      hints_of_environment_(fact_of(process, "mpi_io")) {}

void RecordedMpiIo::define(const Record& record) {
  if (record.kind == Kind::mpi_file) add_hints(record, true);
}

void RecordedMpiIo::add_hints(const Record& record, bool is_opening) {
  FileSet& files = *operations_.mpi_file(record.fields[0]).file.set;
  if (files.hints.recorded == IoHints::Library::unknown) {
    files.hints.recorded = files.own_hints.recorded = library_;
    read_hints(hints_of_environment_, true, files.hints);
    read_striping_hints(hints_of_environment_, files);
  }
  read_hints(record.text, is_opening, files.hints);
  read_hints(record.text, is_opening, files.own_hints);
  if (is_opening) read_striping_hints(record.text, files);
}

std::optional<RecordedMpiIo::Held> RecordedMpiIo::begin_access(const Record& record, const Location& where) {
  const auto& f = record.fields;
  const auto& opened = operations_.mpi_file(f[0]);
  const auto [files, index] = opened.file;
  const bool is_collective = f[2] != 0;
  if (shared_.is_partial || opened.communicator == nullptr || files->paths.empty()) return std::nullopt;
  const auto function = record.site != 0 ? stats_.function_of(record) : "MPI-IO";
  const auto keep = [&](std::string_view handling) {
    shared_.warnings.add(function, handling, where);
    return std::nullopt;
  };
  if (f[3] < 0)
    return keep("uses the shared file pointer, so it keeps its recorded file calls, whatever the hints");
  if (is_collective && function.starts_with("MPI_File_i"))
    return keep("is a non-blocking collective, so it keeps its recorded file calls, whatever the hints");
  auto shape =
      shared_.files_without_views.contains(files->paths[index]) ? std::nullopt : views_.shape_of(record);
  if (!shape)
    return keep(
        "is on a file with a view that is too large or overlaps itself, so it keeps its recorded file "
        "calls, whatever the hints");
  files->sizes[index] = std::max(files->sizes[index], to_bytes(View(*shape).end()));
  return Held{op::ViewAccess{.files = files,
                             .index = index,
                             .communicator = is_collective ? opened.communicator : nullptr,
                             .writes = f[1] != 0,
                             .memory_piece = memory_piece_of(f.subspan(5)),
                             .has_contiguous_type = views_.has_contiguous_type(f[0])},
              std::move(*shape)};
}

// The selection has to precede the recorded calls, but the recorder can name a new dataset only after them.
void RecordedMpiIo::end_allocation(const Record& record, const std::vector<Held>& held, const Emit& emit) {
  const auto selection = operations_.allocation(record.fields);
  if (selection) emit(*selection);
  for (const auto& entry : held) emit(entry.restored());
  if (selection) emit(op::Mark{op::Mark::Of::selection_end});
}

void RecordedMpiIo::read(const Record& record, Field thread, const Location& where,
                         std::optional<Operation::Action>& action, const Emit& emit) {
  if (record.kind == Kind::view) views_.set(record);
  if (record.kind == Kind::view || record.kind == Kind::hints) add_hints(record, false);
  if (threads_.empty() && record.kind != Kind::mpi_access && record.kind != Kind::allocation) return;
  auto& state = threads_[thread];
  const auto release = [&](Held held) {
    state.allocation ? state.allocation->push_back(std::move(held)) : emit(held.restored());
  };
  if (record.kind == Kind::allocation && !shared_.is_partial) {
    if (auto held = std::exchange(state.allocation, std::nullopt)) end_allocation(record, *held, emit);
    if (record.fields.empty()) state.allocation.emplace();
  } else if (record.kind == Kind::mpi_access) {
    state.access = begin_access(record, where);
  } else if (state.access && record.kind == Kind::done) {
    if (const auto* communicator = std::get<op::ViewAccess>(state.access->action).communicator)
      release({op::Collective{communicator}});
    release(std::move(*state.access));
    state.access.reset();
  } else if (state.access && (record.kind == Kind::read || record.kind == Kind::write)) {
    std::get<op::ViewAccess>(state.access->action).recorded += to_seconds(record.timing.value().call);
    action.reset();
  } else if (state.access && record.kind == Kind::collective) {
    action.reset();
  } else if (state.allocation && action &&
             (record.kind == Kind::read || record.kind == Kind::write ||
              (record.kind == Kind::collective && std::get<op::Collective>(*action).blocks.empty()))) {
    release({*std::exchange(action, std::nullopt)});
  }
}

}  // namespace forerun::traces::native
