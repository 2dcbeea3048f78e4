#include "model/storage/quotas.hpp"

namespace forerun::model {

bool Quotas::try_take(const Claim& claim) {
  auto& quota = quotas_[claim.key];
  if (!quota.waiting.empty() || !quota.has_room_for(claim)) return false;
  quota.taken += claim.amount;
  return true;
}

Task Quotas::take(Claim claim) {
  if (try_take(claim)) co_return;
  Latch turn;
  quotas_[claim.key].waiting.emplace_back(claim, turn.hold());
  co_await turn;
}

void Quotas::give_back(std::uint64_t key, double amount) {
  auto& quota = quotas_.at(key);
  auto& waiting = quota.waiting;
  for (quota.taken -= amount; !waiting.empty() && quota.has_room_for(waiting.front().first);
       waiting.pop_front()) {
    quota.taken += waiting.front().first.amount;
    engine_.at(engine_.now(), waiting.front().second);
  }
  if (quota.taken == 0) quotas_.erase(key);
}

}  // namespace forerun::model
