#include "support/otf2_writer.hpp"

#include <numeric>

namespace forerun::test {
namespace {

constexpr OTF2_TimeStamp init_end = 1'000'000;

const OTF2_FlushCallbacks always_flush{
    [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
    nullptr};

}  // namespace

Otf2Writer::Otf2Writer(const std::filesystem::path& folder, int ranks)
    : archive_(OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                 OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
      ranks_(ranks),
      comms_{std::vector<std::uint64_t>(ranks)} {
  OTF2_Archive_SetFlushCallbacks(archive_, &always_flush, nullptr);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
  OTF2_Archive_OpenEvtFiles(archive_);
  std::iota(comms_[0].begin(), comms_[0].end(), 0);
  for (int rank = 0; rank < ranks; ++rank) {
    locations_.push_back({rank, 0});
    call(rank, "MPI_Init", {}, init_end / 1000);
  }
}

int Otf2Writer::add_thread(int rank) {
  locations_.push_back({rank, init_end});
  return static_cast<int>(locations_.size()) - 1;
}

OTF2_CommRef Otf2Writer::add_comm(std::vector<std::uint64_t> members) {
  comms_.push_back(std::move(members));
  return comms_.size() - 1;
}

void Otf2Writer::call(int location, const std::string& name, const Records& records, int microseconds) {
  auto* events = OTF2_Archive_GetEvtWriter(archive_, location);
  const auto region = regions_.try_emplace(name, regions_.size()).first->second;
  const auto& clock = locations_[location].clock;
  OTF2_EvtWriter_Enter(events, nullptr, clock, region);
  if (records) records(events, clock);
  compute(location, microseconds);
  OTF2_EvtWriter_Leave(events, nullptr, clock, region);
}

void Otf2Writer::close() {
  for (int rank = 0; rank < ranks_; ++rank) call(rank, "MPI_Finalize");
  auto* out = OTF2_Archive_GetGlobalDefWriter(archive_);
  OTF2_GlobalDefWriter_WriteClockProperties(out, 1'000'000'000, 0, 0, OTF2_UNDEFINED_TIMESTAMP);
  for (const auto& [name, id] : regions_) {
    OTF2_GlobalDefWriter_WriteString(out, id, name.c_str());
    OTF2_GlobalDefWriter_WriteRegion(out, id, id, id, id, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI, 0, id,
                                     0, 0);
  }
  for (int rank = 0; rank < ranks_; ++rank) {
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, rank, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, rank,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
  }
  for (std::size_t id = 0; id < locations_.size(); ++id) {
    auto* events = OTF2_Archive_GetEvtWriter(archive_, id);
    std::uint64_t count = 0;
    OTF2_EvtWriter_GetNumberOfEvents(events, &count);
    OTF2_Archive_CloseEvtWriter(archive_, events);
    OTF2_GlobalDefWriter_WriteLocation(out, id, 0, OTF2_LOCATION_TYPE_CPU_THREAD, count, locations_[id].rank);
  }
  OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, ranks_,
                                  comms_[0].data());
  for (OTF2_CommRef comm = 0; comm < comms_.size(); ++comm) {
    OTF2_GlobalDefWriter_WriteGroup(out, comm + 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0,
                                    comms_[comm].size(), comms_[comm].data());
    OTF2_GlobalDefWriter_WriteComm(out, comm, 0, comm + 1, OTF2_UNDEFINED_COMM, 0);
  }
  OTF2_Archive_CloseEvtFiles(archive_);
  OTF2_Archive_Close(archive_);
}

Otf2Writer::Records send(std::uint32_t to, std::uint64_t bytes, std::uint32_t tag, OTF2_CommRef comm) {
  return [=](auto* out, auto at) { OTF2_EvtWriter_MpiSend(out, nullptr, at, to, comm, tag, bytes); };
}

Otf2Writer::Records receive(std::uint32_t from, std::uint64_t bytes, std::uint32_t tag, OTF2_CommRef comm) {
  return [=](auto* out, auto at) { OTF2_EvtWriter_MpiRecv(out, nullptr, at, from, comm, tag, bytes); };
}

Otf2Writer::Records post_receive(std::uint64_t request) {
  return [=](auto* out, auto at) { OTF2_EvtWriter_MpiIrecvRequest(out, nullptr, at, request); };
}

Otf2Writer::Records collective(OTF2_CollectiveOp operation, std::uint64_t sent, std::uint64_t received,
                               OTF2_CommRef comm, std::uint32_t root) {
  return [=](auto* out, auto at) {
    OTF2_EvtWriter_MpiCollectiveBegin(out, nullptr, at);
    OTF2_EvtWriter_MpiCollectiveEnd(out, nullptr, at, operation, comm, root, sent, received);
  };
}

}  // namespace forerun::test
