// ROMIO moves each window of an aggregator's file domain in one call, and reads a window with holes before it
// writes it.
#pragma once

#include "model/mpiio/plan.hpp"

namespace forerun::model {

class RomioPlan final : public CollectivePlan {
 public:
  // The portions must be sorted by rank. They and their `owners` must outlive the plan.
  RomioPlan(std::span<const Portion> portions, const Owners& owners, Domains domains);

  std::int64_t rounds() const override { return domains_.rounds(); }
  Work work_of(int aggregator, Window rounds, std::int64_t sampled) const override;

 private:
  const Owners& owners_;
  Domains domains_;
};

}  // namespace forerun::model
