#include "model/storage/server/stripe_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace forerun::model {

void StripeAdvice::note(const Call& call, const std::vector<Spread>& spreads) {
  if (call.file.tier != FileSet::Tier::file_system) return;
  moved_[call.file.set] += call.bytes;
  for (const auto& spread : spreads) {
    if (spread.layout.pool != 0) continue;
    for (const int target : spread.targets) is_target_used_[target] = true;
  }
}

const FileSet* StripeAdvice::busiest_files() const {
  if (moved_.empty() || !settings_.kind.layout.files_choose_stripes()) return nullptr;
  const auto order = [](const auto& entry) { return std::tie(entry.second, entry.first->name); };
  return std::ranges::max_element(moved_, {}, order)->first;
}

// The name of a recorded file cannot be a key, so the option applies to all files of a trace.
Remedy StripeAdvice::with_stripes(const FileSet& files, int count) const {
  const auto value = count == layouts_.usable_targets() ? "all" : std::to_string(count);
  if (layouts_.extents_of(files, {}).size() > 1 && !files.logged.has_stripes) return {};
  if (files.stripe_count == 0 && !files.logged.has_stripes)
    return set_option("platform.storage.stripe.count", value);
  if (!files.stripe_path.empty()) return set_option(files.stripe_path + ".count", value);
  if (files.paths.empty()) return {};  // The workload chose these stripes itself, as a transformer does.
  auto remedy = set_option("workload.files.all.match", "?*");
  remedy.add(set_option("workload.files.all.stripe.count", value));
  return remedy;
}

// More servers help only if the files spread over them.
void StripeAdvice::refine_remedies(Bottlenecks& bottlenecks) const {
  const auto used_targets = std::ranges::count(is_target_used_, true);
  const FileSet* files = busiest_files();
  if (used_targets == layouts_.usable_targets()) return;
  for (auto& bottleneck : bottlenecks) {
    auto& resource = bottleneck.resource;
    if (resource.remedy != settings_.targets.more || !resource.parameter.starts_with(settings_.targets.path))
      continue;
    resource.cause +=
        fmt::format(", with only {} of {} targets in use", used_targets, layouts_.usable_targets());
    resource.remedy = files != nullptr ? with_stripes(*files, layouts_.usable_targets()) : Remedy();
  }
}

void StripeAdvice::explain(const Result& result, Findings& findings) const {
  if (!settings_.stripe_warning.empty()) findings.warnings.push_back(settings_.stripe_warning);
  const FileSet* busiest = busiest_files();
  if (busiest == nullptr) {
    for (const FileSet* files : moved_ | std::views::keys) {
      if ((files->stripe_count != 0 || files->stripe_size > Bytes() || !files->components.empty()) &&
          !files->logged.has_stripes)
        findings.warnings.push_back(
            fmt::format("the stripes of {} have no effect: only Lustre and BeeGFS let a file choose them",
                        files->title()));
    }
    return;
  }
  constexpr double notable_share = 0.1;
  if (result.share_of(Category::io) < notable_share) return;
  const auto layout = layouts_.extents_of(*busiest, {}).back().layout;
  const int targets = layout.pool == 0 ? layouts_.usable_targets() : settings_.pool(layout.pool).count;
  for (int power = 1; power < 2 * targets; power *= 2) {
    const int count = std::min(power, targets);
    if (auto remedy = with_stripes(*busiest, count); count != layout.count && !remedy.empty())
      findings.alternatives.push_back(std::move(remedy));
  }
}

}  // namespace forerun::model
