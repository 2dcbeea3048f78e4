#include "scale/drafting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/pending/disjoint_sets.hpp>

#include "scale/bursts.hpp"

namespace forerun::scale {
namespace {

using Role = Form::Role;

struct Instance {
  Point point;
  const Item* item;
};

void replace_in(Step& step, const std::string& word, const std::string& with) {
  for (auto* text : {&step.when, &step.repeat}) boost::replace_all(*text, word, with);
  for (auto& [key, value] : step.keys) {
    if (key != "file" && key != "name") boost::replace_all(value, word, with);
  }
  for (auto& inner : step.body) replace_in(inner, word, with);
}

bool mentions(const Step& step, const std::string& name) {
  const auto is_in = [&](const std::string& text) { return std::ranges::count(names_in(text), name) > 0; };
  return is_in(step.when) || is_in(step.repeat) ||
         std::ranges::any_of(step.keys, is_in, &Keys::value_type::second) ||
         std::ranges::any_of(step.body, [&](const Step& inner) { return mentions(inner, name); });
}

// Returns whether the peer expression of the step, or of any step within it, contains the text.
bool says(const Step& step, const std::string& text) {
  return (!step.channels.empty() && step.keys.front().second.find(text) != std::string::npos) ||
         std::ranges::any_of(step.body, [&](const Step& inner) { return says(inner, text); });
}

class Drafter {
 public:
  Drafter(const Columns& columns, const Evidence& evidence, bool is_anonymous)
      : columns_(columns),
        evidence_(evidence),
        is_anonymous_(is_anonymous),
        terms_(evidence),
        tags_(columns.size()),
        requests_(columns.size()) {
    for (const auto& run : evidence.runs) {
      for (Rank rank = 0; rank < run.ranks(); ++rank)
        skips_self_ &= std::ranges::none_of(run.courses[rank].events, [&](const Event& event) {
          return event.channel != none && event.partner.rank == rank;
        });
    }
  }

  Drafted draft() && {
    for (const auto& item : fold(columns_, evidence_)) {
      std::vector<Instance> instances;
      for (int run = 0; run <= evidence_.largest(); ++run) instances.push_back({{run}, &item});
      add(instances, {}, result_.draft.steps);
    }
    join_partners();
    name_tags_and_requests(result_.draft.steps);
    return std::move(result_);
  }

 private:
  // Adds the steps for one item. An item that only smaller runs have is left out.
  void add(const std::vector<Instance>& instances, const Setting& setting, std::vector<Step>& steps) {
    const auto is_in_largest = [&](const Instance& one) {
      return one.point.run == evidence_.largest() &&
             (one.item->runs >> static_cast<unsigned>(one.point.run)) != 0;
    };
    if (std::ranges::none_of(instances, is_in_largest)) return;
    if (instances.back().item->column == none) return add_loop(instances, setting, steps);
    Site site{{}, setting, terms_};
    const int first = instances.back().item->column;
    for (const auto& [point, item] : instances) {
      site.visits.push_back({point, &columns_[item->column]});
      tags_.union_set(first, item->column);
      requests_.union_set(first, item->column);
    }
    site.setting.split = columns_[first].split;
    auto own = work_steps(site, !is_anonymous_);
    add_action(site, first, own);
    for (auto& step : own) {
      if (site.setting.split != 0) replace_in(step, "GROUP", group_name(site.setting.split));
      steps.push_back(std::move(step));
    }
  }

  void add_loop(const std::vector<Instance>& instances, Setting setting, std::vector<Step>& steps) {
    const Item& model = *instances.back().item;
    const auto depth = static_cast<int>(setting.grows.size());
    std::vector<std::vector<Instance>> body(model.rounds.front().size());
    std::vector<Sample> counts;
    for (auto [point, item] : instances) {
      // A run that has left a loop may still join a part of the next round by chance, so a round of a growing
      // loop counts only if the run has more than half of its usual items there.
      const auto presence = [run = static_cast<unsigned>(point.run)](const std::vector<Item>& round) {
        return std::ranges::count_if(round, [&](const Item& one) { return (one.runs >> run & 1U) != 0; });
      };
      const auto usual = presence(*std::ranges::max_element(item->rounds, {}, presence));
      const auto has_run = [&](const std::vector<Item>& round) {
        return 2 * presence(round) > (model.grows ? usual : 0);
      };
      point.rounds[depth] = static_cast<int>(std::ranges::count_if(item->rounds, has_run));
      counts.push_back({point, static_cast<double>(point.rounds[depth])});
      for (const auto& round : item->rounds) {
        if (!has_run(round)) continue;
        for (std::size_t at = 0; at < body.size(); ++at) body[at].push_back({point, &round[at]});
        ++point.round[depth];
      }
    }
    Step loop{.repeat = std::to_string(model.rounds.size()), .is_plain_repeat = !model.grows};
    setting.grows.push_back(model.grows);
    for (const auto& inner : body) add(inner, setting, loop.body);
    if (model.grows) {
      loop.repeat = param_for(fit_count(
          counts, {.axis = axis_of(model)},
          says(loop, "2^" + counter_name(depth)) || says(loop, "2^(" + rounds_name(depth)), terms_));
      replace_in(loop, rounds_name(depth), loop.repeat);
    }
    if (mentions(loop, counter_name(depth))) loop.counter = counter_name(depth);
    if (!loop.body.empty()) steps.push_back(std::move(loop));
  }

  int axis_of(const Item& loop) const {
    int axis = none;
    for (const int column : loop.columns) {
      for (const Peer& peer : columns_[column].peers) axis = std::max(axis, peer.axis());
    }
    return axis;
  }

  std::string param_for(const std::string& count) {
    const int known = counts_.size();
    auto name = fmt::format("rounds{}", counts_.number_of(count) + 1);
    if (counts_.size() > known) result_.draft.params.emplace_back(name, count);
    return name;
  }

  void add_action(const Site& site, int column, std::vector<Step>& steps) {
    const Form& form = evidence_.form_of(columns_[column]);
    if (form.role == Role::end) return;
    if (form.role == Role::burst) {
      const auto local_step = [&](const Form& local) { return with_settings({.verb = local.verb}, local); };
      return void(std::ranges::move(burst_steps(site, column, local_step), std::back_inserter(steps)));
    }
    std::set<int> channels;
    for (const auto& visit : site.visits) {
      for (const int poster : visit.column->awaited) requests_.union_set(column, poster);
      for (const Place place : visit.places()) {
        if (form.is_message() && visit.point.run == evidence_.largest())
          channels.insert(site.event(visit, place).channel);
      }
    }
    auto step = form.is_message()         ? message_step(site, skips_self_)
                : form.role == Role::wait ? Step{.verb = form.verb}
                                          : call_step(site, result_.has_rough_ranks);
    if (!step) return result_.irregular.merge(channels);
    result_.needs_square |= form.is_message() && step->keys.front().second.find("sqrt") != std::string::npos;
    step->column = column;
    step->channels = channels;
    if (site.setting.split != 0) step->keys.emplace_back("group", group_name(site.setting.split));
    steps.push_back(with_settings(*step, form));
  }

  Step with_settings(Step step, const Form& form) {
    step.keys.insert(step.keys.end(), form.settings.begin(), form.settings.end());
    if (form.file.empty()) return step;
    auto name = is_anonymous_ ? fmt::format("file{}", files_.number_of(form.file) + 1) : form.file;
    step.keys.emplace(step.keys.begin(), "file", name);
    const FileSet& files = evidence_.vocabulary.files.at(form.file);
    Keys stripes;
    if (files.stripe_size > Bytes()) stripes.emplace_back("size", number_text(files.stripe_size.value()));
    if (files.stripe_count != 0) stripes.emplace_back("count", std::to_string(files.stripe_count));
    if (!stripes.empty()) result_.draft.files[name] = stripes;
    return step;
  }

  std::string group_name(int split) {
    auto name = fmt::format("group{}", groups_.number_of(split) + 1);
    result_.draft.groups[name] = evidence_.splits.keys(split);
    return name;
  }

  void join_partners() {
    const Run& run = evidence_.runs.back();
    std::vector<std::vector<int>> column_of(run.ranks());
    for (int at = 0; at < std::ssize(columns_); ++at) {
      if (evidence_.form_of(columns_[at]).role == Role::wait) continue;
      for (const Place place : columns_[at].places.back()) column_of[place.rank].push_back(at);
    }
    for (Rank rank = 0; rank < run.ranks(); ++rank) {
      for (int at = 0; at < std::ssize(column_of[rank]); ++at) {
        const Event& event = run.at({rank, at});
        if (event.channel != none)
          tags_.union_set(column_of[rank][at], column_of[event.partner.rank][event.partner.event]);
      }
    }
  }

  // Steps that exchange messages share a tag, and those that are waited for together share a request.
  void name_tags_and_requests(std::vector<Step>& steps) {
    for (auto& step : steps) {
      name_tags_and_requests(step.body);
      if (step.column == none) continue;
      const Form& form = evidence_.form_of(columns_[step.column]);
      if (form.is_message() && !form.verb.starts_with("nccl"))
        step.keys.emplace_back("tag", std::to_string(tag_numbers_.number_of(tags_.find_set(step.column))));
      if (form.has_request || form.role == Role::wait)
        step.keys.emplace_back(
            "request", fmt::format("r{}", request_numbers_.number_of(requests_.find_set(step.column)) + 1));
    }
  }

  const Columns& columns_;
  const Evidence& evidence_;
  bool is_anonymous_;
  bool skips_self_ = true;
  Terms terms_;
  boost::disjoint_sets_with_storage<> tags_;
  boost::disjoint_sets_with_storage<> requests_;
  Numbering<std::size_t> tag_numbers_;
  Numbering<std::size_t> request_numbers_;
  Numbering<int> groups_;
  Numbering<std::string> files_;
  Numbering<std::string> counts_;
  Drafted result_;
};

}  // namespace

Drafted draft_steps(const Columns& columns, const Evidence& evidence, bool is_anonymous) {
  return Drafter(columns, evidence, is_anonymous).draft();
}

}  // namespace forerun::scale
