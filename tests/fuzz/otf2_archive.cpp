#include <array>

#include "fuzz/inputs.hpp"
#include "support/otf2_writer.hpp"

namespace forerun::test {
namespace {

constexpr std::array calls{
    "MPI_Send",       "MPI_Ssend",     "MPI_Bsend",          "MPI_Isend",      "MPI_Recv",
    "MPI_Irecv",      "MPI_Sendrecv",  "MPI_Wait",           "MPI_Waitall",    "MPI_Waitany",
    "MPI_Test",       "MPI_Start",     "MPI_Probe",          "MPI_Cancel",     "MPI_Request_free",
    "MPI_Barrier",    "MPI_Bcast",     "MPI_Allreduce",      "MPI_Iallreduce", "MPI_Gatherv",
    "MPI_Alltoallv",  "MPI_Alltoallw", "MPI_Reduce_scatter", "MPI_Scan",       "MPI_Neighbor_alltoall",
    "MPI_Comm_split", "MPI_Put",       "MPI_File_write",     "MPI_Init",       "MPI_Finalize",
    "solve"};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  bool is_exhausted() const { return bytes_.empty(); }

  int below(int bound) {
    if (is_exhausted()) return 0;
    const auto byte = static_cast<unsigned char>(bytes_.front());
    bytes_.remove_prefix(1);
    return byte % bound;
  }

  // Returns a number that is usually small, and sometimes near a power of two.
  std::uint64_t number() {
    const int byte = below(256);
    return byte < 192 ? byte % 4 : (std::uint64_t{2} << (byte % 64)) - below(2);
  }

 private:
  std::string_view bytes_;
};

void write_record(ByteReader& input, OTF2_EvtWriter* out, OTF2_TimeStamp at) {
  const int kind = input.below(13);
  const auto peer = static_cast<std::uint32_t>(input.number());
  const auto comm = static_cast<std::uint32_t>(input.number());
  const auto tag = static_cast<std::uint32_t>(input.number());
  const auto bytes = input.number();
  const auto request = input.number();
  const auto operation = static_cast<OTF2_CollectiveOp>(input.below(24));
  switch (kind) {
    case 0: OTF2_EvtWriter_MpiSend(out, nullptr, at, peer, comm, tag, bytes); break;
    case 1: OTF2_EvtWriter_MpiIsend(out, nullptr, at, peer, comm, tag, bytes, request); break;
    case 2: OTF2_EvtWriter_MpiRecv(out, nullptr, at, peer, comm, tag, bytes); break;
    case 3: OTF2_EvtWriter_MpiIrecv(out, nullptr, at, peer, comm, tag, bytes, request); break;
    case 4: OTF2_EvtWriter_MpiIrecvRequest(out, nullptr, at, request); break;
    case 5: OTF2_EvtWriter_MpiIsendComplete(out, nullptr, at, request); break;
    case 6: OTF2_EvtWriter_MpiRequestCancelled(out, nullptr, at, request); break;
    case 7: collective(operation, bytes, request, comm, peer)(out, at); break;
    case 8: OTF2_EvtWriter_MpiCollectiveEnd(out, nullptr, at, operation, comm, peer, bytes, request); break;
    case 9: OTF2_EvtWriter_NonBlockingCollectiveRequest(out, nullptr, at, request); break;
    case 10:
      OTF2_EvtWriter_NonBlockingCollectiveComplete(out, nullptr, at, operation, comm, peer, bytes, tag,
                                                   request);
      break;
    case 11: OTF2_EvtWriter_BufferFlush(out, nullptr, at, at + bytes); break;
    default: (tag % 2 == 0 ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(out, nullptr, at, peer);
  }
}

}  // namespace

void write_otf2_archive(std::string_view bytes, const std::filesystem::path& folder) {
  ByteReader input(bytes);
  const int ranks = 1 + input.below(3);
  Otf2Writer writer(folder, ranks);
  const int locations = input.below(2) == 0 ? ranks : writer.add_thread(0) + 1;
  for (int comms = input.below(3); comms > 0; --comms) {
    std::vector<std::uint64_t> members(input.below(4));
    for (auto& member : members) member = input.number();
    writer.add_comm(members);
  }
  while (!input.is_exhausted()) {
    const int location = input.below(locations);
    writer.compute(location, input.below(2));
    writer.call(location, calls.at(input.below(calls.size())), [&](OTF2_EvtWriter* out, OTF2_TimeStamp at) {
      for (int records = input.below(3); records > 0; --records) write_record(input, out, at);
    });
  }
  writer.close();
}

}  // namespace forerun::test
