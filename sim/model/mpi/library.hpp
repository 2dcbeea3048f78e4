// The behaviour of an MPI library: its shipped description, with the overrides from the platform's `mpi`
// section.
#pragma once

#include <optional>
#include <string>

#include "model/model.hpp"
#include "model/mpi/rules.hpp"
#include "platform/platform.hpp"

namespace forerun::model {

struct Protocol {
  Bytes eager_limit;
  Bytes shared_memory_eager_limit;
  Seconds overhead;
  Bytes header;
  bool has_handshake;
  bool charges_reductions;
  Seconds poll_time;
  Seconds shared_memory_overhead;
  double link_efficiency;
  double memory_efficiency;
  Bandwidth copy_rate;
  bool has_one_stream;
  int rails;
  Seconds block_overhead;
  Bandwidth pack_rate;
  int lockstep_from;
  Bytes burst;
  bool is_gpu_direct;
};

class MpiLibrary final : public Model {
 public:
  explicit MpiLibrary(const Platform& platform);

  const Protocol& protocol() const { return protocol_; }
  const collective::Algorithm& choose(const CollectiveCall& call);

  // Returns a sentence for the notes of a result.
  std::string describe() const;
  bool has_estimated_overhead() const;

 private:
  template <class T>
  T get(const Parameter<T>& parameter) const {
    return (overrides_.has(parameter) ? overrides_ : shipped_).get(parameter);
  }

  Section overrides_;
  std::string name_;
  Document document_;
  Scope no_names_;
  Section shipped_;
  Protocol protocol_;
  Rules override_rules_;
  Rules shipped_rules_;
  std::array<std::optional<std::pair<CollectiveCall, const collective::Algorithm*>>, collective_kinds>
      latest_;
};

extern const Schema mpi_schema;

}  // namespace forerun::model
