#include "study/spec/anchors.hpp"

namespace forerun::study {

std::vector<Anchor> anchors_of(const Study& study) {
  std::vector<Anchor> anchors;
  for (std::size_t i = 0; i < study.applications.size(); ++i) {
    auto base_time = study.common.setups[i].anchor;
    if (study.reference && study.reference->setups[i].anchor) base_time = study.reference->setups[i].anchor;
    const Point base = study.reference ? Point{.is_reference = true}
                                       : Point{std::vector<std::size_t>(study.has_offers() ? 1 : 0)};
    if (base_time) anchors.push_back({base, i, false, *base_time});
    for (std::size_t offer = 0; offer < study.offers.size(); ++offer) {
      if (const auto offer_time = study.offers[offer].setups[i].anchor)
        anchors.push_back({{{offer}}, i, true, *offer_time});
    }
  }
  return anchors;
}

double anchor_factor(std::span<const Anchor> anchors, const Point& point, std::size_t application) {
  double factor = 1;
  for (const auto& anchor : anchors) {
    const bool applies = !anchor.is_offer_specific ||
                         (!point.is_reference && point.steps.front() == anchor.point.steps.front());
    if (applies && anchor.application == application) factor = anchor.stated / anchor.predicted;
  }
  return factor;
}

}  // namespace forerun::study
