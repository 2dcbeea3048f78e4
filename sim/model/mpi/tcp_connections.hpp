// One ordered stream from each rank to each other, as TCP has: a segment starts when the one before has left.
// An empty segment that joins while more than a packet is still ahead of it shares the last packet, and is
// read with it. Otherwise it is a packet of its own, which is read only after the one before has been dealt
// with.
// A shaped link is a token bucket: what it could have sent in a pause, up to the burst, goes at once.
#pragma once

#include <deque>
#include <map>

#include "core/random.hpp"
#include "model/mpi/transport.hpp"

namespace forerun::model {

class TcpConnections {
 public:
  TcpConnections(FlowEngine& engine, Transport& transport) : engine_(engine), transport_(transport) {}

  // The segment joins its stream at `start`.
  void write(Seconds start, Rank from, Rank to, Bytes bytes, Callback arrived);

  // What has joined the stream, and has not left yet.
  Bytes backlog(Rank from, Rank to) { return streams_[{from, to}].backlog; }

 private:
  struct Stream;

  struct Segment {
    Stream* stream;
    Bytes bytes;
    Callback arrived;
    Seconds joined;
  };

  struct Stream {
    Path path;  // without its latency, which segments spend side by side
    Seconds latency;
    std::deque<Segment> segments;
    Bytes backlog;
    Seconds first_began;
    Seconds last_packet_began;
    Seconds last_arrival;
    Seconds idle_since;
    Bytes tokens;
  };

  void join(Segment& segment);
  void move_first(Stream& stream);
  void first_has_left(Stream& stream);

  FlowEngine& engine_;
  Transport& transport_;
  std::map<std::pair<Rank, Rank>, Stream> streams_;
  Pool<Segment> unwritten_;
  Random random_{1};
};

}  // namespace forerun::model
