// Writes small OTF2 archives in Score-P's manner. A tick is a nanosecond; times here are in microseconds.
#pragma once

#include <otf2/otf2.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace forerun::test {

class Otf2Writer {
 public:
  using Records = std::function<void(OTF2_EvtWriter*, OTF2_TimeStamp)>;

  // Rank N is on node N. Its thread is location N, and has been through a long MPI_Init. Communicator 0 is
  // the world.
  Otf2Writer(const std::filesystem::path& folder, int ranks);

  int add_thread(int rank);
  OTF2_CommRef add_comm(std::vector<std::uint64_t> members);

  void compute(int location, int microseconds) { locations_[location].clock += 1000UL * microseconds; }
  void call(int location, const std::string& name, const Records& records = {}, int microseconds = 50);

  // Adds MPI_Finalize to each rank, and writes FOLDER/traces.otf2.
  void close();

 private:
  struct Location {
    int rank;
    OTF2_TimeStamp clock;
  };

  OTF2_Archive* archive_;
  int ranks_;
  std::vector<Location> locations_;
  std::vector<std::vector<std::uint64_t>> comms_;
  std::map<std::string, OTF2_RegionRef> regions_;
};

Otf2Writer::Records send(std::uint32_t to, std::uint64_t bytes, std::uint32_t tag = 0, OTF2_CommRef comm = 0);
Otf2Writer::Records receive(std::uint32_t from, std::uint64_t bytes, std::uint32_t tag = 0,
                            OTF2_CommRef comm = 0);
Otf2Writer::Records post_receive(std::uint64_t request);
Otf2Writer::Records collective(OTF2_CollectiveOp operation, std::uint64_t sent, std::uint64_t received,
                               OTF2_CommRef comm = 0, std::uint32_t root = 0);

}  // namespace forerun::test
