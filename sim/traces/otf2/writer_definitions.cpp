#include "traces/otf2/writer_definitions.hpp"

#include <fmt/core.h>
#include <otf2/otf2.h>

#include <algorithm>
#include <numeric>

namespace forerun::traces::otf2 {
namespace {

class DefinitionWriter {
 public:
  explicit DefinitionWriter(OTF2_GlobalDefWriter* out) : out_(out) {}

  void write(const WriterDefinitions& all, const JobShape& job) {
    OTF2_GlobalDefWriter_WriteClockProperties(out_, ticks_per_second, 0, all.end + 1,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (int region = 0; region < all.regions.size(); ++region) {
      const auto name = text(all.regions[region]);
      const auto paradigm = all.regions[region].starts_with("MPI_") ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER;
      OTF2_GlobalDefWriter_WriteRegion(out_, region, name, name, text(""), OTF2_REGION_ROLE_FUNCTION,
                                       paradigm, OTF2_REGION_FLAG_NONE, text(""), 0, 0);
    }
    write_ranks(all, job);
    write_communicators(all, job.ranks);
    if (all.files.size() > 0)
      OTF2_GlobalDefWriter_WriteIoParadigm(out_, 0, text("POSIX"), text("POSIX I/O"),
                                           OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS, 0,
                                           nullptr, nullptr, nullptr);
    for (int file = 0; file < all.files.size(); ++file) {
      OTF2_GlobalDefWriter_WriteIoRegularFile(out_, file, text(all.files[file]), 0);
      OTF2_GlobalDefWriter_WriteIoHandle(out_, file, text(all.files[file]), file, 0,
                                         OTF2_IO_HANDLE_FLAG_PRE_CREATED, OTF2_UNDEFINED_COMM,
                                         OTF2_UNDEFINED_IO_HANDLE);
      OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(out_, file, OTF2_IO_ACCESS_MODE_READ_WRITE,
                                                        OTF2_IO_STATUS_FLAG_NONE);
    }
  }

 private:
  OTF2_StringRef text(const std::string& words) {
    const int known = texts_.size();
    const int number = texts_.number_of(words);
    if (number == known) OTF2_GlobalDefWriter_WriteString(out_, number, words.c_str());
    return number;
  }

  void write_ranks(const WriterDefinitions& all, const JobShape& job) {
    const auto& hosts = job.recorded_hosts;
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out_, 0, text("machine"), text("machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (int host = 0, last = hosts.empty() ? 0 : std::ranges::max(hosts); host <= last; ++host)
      OTF2_GlobalDefWriter_WriteSystemTreeNode(out_, host + 1, text(fmt::format("node {}", host)),
                                               text("node"), 0);
    for (Rank rank = 0; rank < job.ranks; ++rank)
      OTF2_GlobalDefWriter_WriteLocationGroup(
          out_, rank, text(fmt::format("MPI Rank {}", rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS,
          hosts.empty() ? 1 : hosts[rank] + 1, OTF2_UNDEFINED_LOCATION_GROUP);
    for (Rank rank = 0; rank < job.ranks; ++rank)
      OTF2_GlobalDefWriter_WriteLocation(out_, rank, text("Master thread"), OTF2_LOCATION_TYPE_CPU_THREAD,
                                         all.events[rank], rank);
  }

  void write_communicators(const WriterDefinitions& all, int ranks) {
    std::vector<std::uint64_t> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    OTF2_GlobalDefWriter_WriteGroup(out_, 0, text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, ranks, members.data());
    for (int number = 0; number < all.communicators.size(); ++number) {
      const Communicator* communicator = all.communicators[number];
      for (int member = 0; member < communicator->size(); ++member)
        members[member] = communicator->rank_at(member);
      OTF2_GlobalDefWriter_WriteGroup(out_, number + 1, text(""), OTF2_GROUP_TYPE_COMM_GROUP,
                                      OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, communicator->size(),
                                      members.data());
      OTF2_GlobalDefWriter_WriteComm(out_, number, text(communicator->id() == 0 ? "MPI_COMM_WORLD" : ""),
                                     number + 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
  }

  OTF2_GlobalDefWriter* out_;
  Numbering<std::string> texts_;
};

}  // namespace

void write_definitions(const WriterDefinitions& all, const JobShape& job, OTF2_GlobalDefWriter* out) {
  DefinitionWriter(out).write(all, job);
}

}  // namespace forerun::traces::otf2
