// A profiling layer that writes the native trace of a mini-app, at sizes that only SMPI can run. All ranks
// are then in one process, and share `journal`. Compute is the flops that the program counts, so a trace is
// the same in every run. Files are noted, and not written.
#include <simgrid/actor.h>
#include <smpi/mpi.h>

#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <map>
#include <numeric>

#include "ops/kinds.hpp"
#include "traces/native/format/block.hpp"
#include "traces/native/format/encoder.hpp"

namespace {

using namespace forerun;
using namespace forerun::traces::native;

struct Entry {
  Kind kind;
  std::vector<Field> fields;
  std::string text;
};

struct RankJournal {
  std::vector<Entry> entries;
  std::map<MPI_Comm, Field> communicators;
  std::map<MPI_Request*, Field> requests;
  Field posted = 0;
  Field open_file = 0;
};

struct Journal {
  std::map<int, RankJournal> ranks;
  std::vector<Entry> definitions;
  std::map<std::vector<int>, Field> communicators;
  std::map<std::string, Field> files;
  int finished = 0;
} journal;

RankJournal& own() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return journal.ranks[rank];
}

void note(Kind kind, std::vector<Field> fields) {
  own().entries.push_back({kind, std::move(fields)});
}

Field define(std::vector<int> members) {
  const auto [entry, is_new] =
      journal.communicators.try_emplace(std::move(members), journal.communicators.size());
  if (is_new) {
    journal.definitions.push_back({Kind::communicator, {entry->second, none}});
    append_runs(journal.definitions.back().fields, entry->first);
  }
  return entry->second;
}

Field id_of(MPI_Comm comm) {
  if (const auto known = own().communicators.find(comm); known != own().communicators.end())
    return known->second;
  MPI_Group group{};
  MPI_Group world{};
  int size = 0;
  PMPI_Comm_size(comm, &size);
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> places(size);
  std::vector<int> members(size);
  std::iota(places.begin(), places.end(), 0);
  PMPI_Group_translate_ranks(group, size, places.data(), world, members.data());
  return own().communicators[comm] = define(std::move(members));
}

Field bytes(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return Field{count} * size;
}

// The mini-apps send their messages on MPI_COMM_WORLD.
void note_message(Kind kind, int peer, int tag, Field size, MPI_Request* request) {
  const Field label = request == nullptr ? blocking : own().requests[request] = own().posted++;
  note(kind, {0, peer == MPI_PROC_NULL ? no_peer : peer, tag, size, label, 0, 0});
}

void note_collective(CollectiveKind kind, MPI_Comm comm, Field size) {
  note(Kind::collective,
       {static_cast<Field>(kind), comm == MPI_COMM_WORLD ? 0 : id_of(comm), 0, size, blocking});
}

void write_trace(int ranks) {
  const char* path = std::getenv("MINIAPP_TRACE");
  std::ofstream out(path != nullptr ? path : "miniapp.trace", std::ios::binary);
  Encoder encoder(0);
  const auto write = [&](const Entry& entry) {
    if (encoder.is_full()) out << encoder.seal(BlockHeader::whole_trace);
    encoder.add({entry.kind, entry.fields, entry.text});
  };
  write({Kind::workload, {ranks, 0, 0, 0}});
  for (const auto& entry : journal.definitions) write(entry);
  for (int rank = 0; rank < ranks; ++rank) {
    write({Kind::rank, {rank, none}});
    for (const auto& entry : journal.ranks[rank].entries) write(entry);
  }
  out << encoder.seal(BlockHeader::whole_trace | BlockHeader::last);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
int MPI_Init(int* argc, char*** argv) {
  const int status = PMPI_Init(argc, argv);
  if (journal.communicators.empty()) id_of(MPI_COMM_WORLD);
  return status;
}

int MPI_Finalize() {
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (++journal.finished == ranks) write_trace(ranks);
  return PMPI_Finalize();
}

int MPI_Pcontrol(int level, ...) {
  std::va_list more;
  va_start(more, level);
  const double flops = va_arg(more, double);
  va_end(more);
  note(Kind::compute, {0, to_field(flops), 0});
  sg_actor_sleep_for(flops / 1e7);  // this decides which follower asks the leader first
  return MPI_SUCCESS;
}

int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  note_message(Kind::send, to, tag, bytes(count, type), nullptr);
  return PMPI_Send(data, count, type, to, tag, comm);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  note_message(Kind::send, to, tag, bytes(count, type), request);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Recv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status) {
  const int result = PMPI_Recv(data, count, type, from, tag, comm, status);
  if (from != MPI_PROC_NULL)
    note_message(Kind::receive, status->MPI_SOURCE, status->MPI_TAG, bytes(count, type), nullptr);
  return result;
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  note_message(Kind::receive, from, tag, bytes(count, type), request);
  return PMPI_Irecv(data, count, type, from, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  std::vector<Field> fields{0, 1};
  for (int at = 0; at < count; ++at) fields.push_back(own().requests.at(requests + at));
  note(Kind::wait, fields);
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Barrier(MPI_Comm comm) {
  note_collective(CollectiveKind::barrier, comm, 0);
  return PMPI_Barrier(comm);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  note_collective(CollectiveKind::allreduce, comm, bytes(count, type));
  return PMPI_Allreduce(in, out, count, type, operation, comm);
}

int MPI_Alltoall(const void* in, int count, MPI_Datatype type, void* out, int out_count,
                 MPI_Datatype out_type, MPI_Comm comm) {
  note_collective(CollectiveKind::alltoall, comm, bytes(count, type));
  return PMPI_Alltoall(in, count, type, out, out_count, out_type, comm);
}

// As in the recorder, creating a communicator is an allreduce without data.
int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* made) {
  note_collective(CollectiveKind::allreduce, comm, 0);
  return PMPI_Comm_split(comm, color, key, made);
}

int MPI_File_open(MPI_Comm comm, const char* path, int /*mode*/, MPI_Info /*hints*/, MPI_File* /*file*/) {
  const auto [file, is_new] = journal.files.try_emplace(path, journal.files.size());
  if (is_new) journal.definitions.push_back({Kind::file, {file->second, 0, 0, 0, 1}, path});
  note_collective(CollectiveKind::allreduce, comm, 0);
  note(Kind::metadata, {own().open_file = file->second, 0});
  return MPI_SUCCESS;
}

int MPI_File_write_at(MPI_File /*file*/, MPI_Offset offset, const void* /*data*/, int count,
                      MPI_Datatype type, MPI_Status* /*status*/) {
  note(Kind::write, {own().open_file, 0, offset, bytes(count, type)});
  return MPI_SUCCESS;
}

// The ranks synchronise here, as they do in Open MPI and ROMIO. The mini-apps open files on MPI_COMM_WORLD.
int MPI_File_close(MPI_File* /*file*/) {
  note(Kind::metadata, {own().open_file, 0, static_cast<Field>(FileAction::close)});
  note_collective(CollectiveKind::allreduce, MPI_COMM_WORLD, 0);
  return MPI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
