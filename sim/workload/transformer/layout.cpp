#include "workload/transformer/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::workload::transformer {
namespace {

namespace layout_key {
constexpr Range sizes{1, 1 << 16};
constexpr Parameter<int> tensor{"parallel.tensor", "1", "Number of GPUs that divide each matrix", sizes};
constexpr Parameter<int> pipeline{"parallel.pipeline", "1", "Number of pipeline stages", sizes};
constexpr Parameter<int> virtual_stages{
    "parallel.virtual_stages", "1", "Number of chunks of layers in each stage; more than 1 interleaves them",
    Range{1, 1024}};
constexpr Parameter<int> context{"parallel.context", "1", "Number of GPUs that divide each sequence", sizes};
constexpr Parameter<int> expert{"parallel.expert", "1",
                                "Number of GPUs over which a layer's experts are spread", sizes};
constexpr Parameter<int> data{
    "parallel.data", no_default,
    "Number of data-parallel replicas, which is only checked, because they take the remaining GPUs",
    positive};
constexpr Parameter<bool> sequence{"parallel.sequence", no_default,
                                   "Whether tensor parallelism also divides the tokens of norms and "
                                   "residuals; the framework gives the default"};
constexpr Parameter<int> stage_layers{
    "parallel.stage_layers", no_default,
    "List of the number of layers in each stage, or with virtual stages in each chunk, in the model's order",
    Range{0, 1024}};
constexpr Parameter<int> micro{"batch.micro", "1", "Number of sequences that a replica processes at once",
                               Range{1, 1 << 20}};
constexpr Parameter<int> zero{"zero", no_default,
                              "What replicas shard: 0 nothing, 1 the optimiser, 2 the gradients too, and 3 "
                              "the weights too, as FSDP does; the framework gives the default",
                              Range{0, 3}};
constexpr Parameter<std::string> recompute{
    "recompute", "none", "What the backward pass computes again: nothing, the attention, or each whole layer",
    "none selective full"};
constexpr Parameter<Node> search{"search", no_default,
                                 "Keys of the layout that forerun chooses: all, none, or a list of tensor, "
                                 "pipeline, virtual_stages, context, "
                                 "expert, micro, zero and recompute"};
}  // namespace layout_key

using Names = std::set<std::string, std::less<>>;

const std::vector<std::string> searchable{"tensor", "pipeline", "virtual_stages", "context",
                                          "expert", "micro",    "zero",           "recompute"};

// These limits keep the sizes of kernels within an int, and the plan of a step within memory.
constexpr double max_micro_batch_tokens = 1 << 23;
constexpr double max_layer_passes = 1 << 22;

struct Violation {
  const Declaration* key;
  std::string cause;
};

// Each layer goes to the chunk in which its share of the forward pass begins, as in nanotron.
std::vector<int> layers_by_cost(const Setup& setup) {
  const auto& model = setup.model;
  const double layer = 4.0 * model.heads * model.head_dim + 3.0 * model.ffn;
  std::vector<int> layers(setup.chunks());
  for (int i = 0; i < model.layers; ++i)
    ++layers[static_cast<std::size_t>(i * layer * setup.chunks() / (model.layers * layer + model.vocab))];
  return layers;
}

std::optional<Violation> violation_of_grid(const Setup& setup) {
  namespace key = layout_key;
  const auto& model = setup.model;
  if (const auto replica = std::int64_t{setup.tensor} * setup.pipeline * setup.context;
      setup.gpus % replica != 0)
    return {
        {setup.gpus % setup.tensor != 0 ? &key::tensor
         : setup.context > 1            ? &key::context
                                        : &key::pipeline,
         fmt::format(
             "gives replicas of {} (tensor {} x pipeline {} x context {}), which do not divide the job's {}",
             format_count(replica, "GPU"), setup.tensor, setup.pipeline, setup.context, setup.gpus)}};
  if (model.heads % setup.tensor != 0)
    return {{&key::tensor, fmt::format("does not divide the {} heads", model.heads)}};
  if (model.kv_heads % setup.tensor != 0 && setup.tensor % model.kv_heads != 0)
    return {{&key::tensor, fmt::format("does not divide the {} key heads", model.kv_heads)}};
  if (setup.context > 1 && setup.sequence % (2 * setup.context) != 0)
    return {{&key::context,
             fmt::format("needs {} equal parts of the sequence of {}", 2 * setup.context, setup.sequence)}};
  if (setup.context > 1 && !setup.has_flash_attention) return {{&key::context, "needs attention: flash"}};
  if (setup.is_sequence_parallel() && setup.sequence / setup.context % setup.tensor != 0)
    return {
        {&key::tensor, fmt::format("does not divide the sequence of {}", setup.sequence / setup.context)}};
  if (setup.expert > 1 && model.experts.count == 0) return {{&key::expert, "needs a model with experts"}};
  if (model.experts.count % setup.expert != 0)
    return {{&key::expert, fmt::format("does not divide the {} experts", model.experts.count)}};
  if (setup.stage_gpus() % setup.expert != 0)
    return {{&key::expert,
             fmt::format("does not divide the {} of a stage", format_count(setup.stage_gpus(), "GPU"))}};
  return std::nullopt;
}

std::optional<Violation> violation_of_stages(const Setup& setup) {
  namespace key = layout_key;
  if (setup.virtual_stages > 1 && setup.pipeline == 1)
    return {{&key::virtual_stages, "needs a pipeline of two or more stages"}};
  if (!layers_of_chunks(setup).empty()) return std::nullopt;
  if (!setup.stage_layers.empty())
    return {{&key::stage_layers,
             fmt::format("must have {} that add up to {}", format_count(setup.chunks(), "number"),
                         format_count(setup.model.layers, "layer"))}};
  return {{setup.virtual_stages > 1 ? &key::virtual_stages : &key::pipeline,
           fmt::format("gives {}, which do not divide the {}; parallel.stage_layers allows uneven ones",
                       format_count(setup.chunks(), "stage"), format_count(setup.model.layers, "layer"))}};
}

std::optional<Violation> violation_of_batch(const Setup& setup) {
  const auto* key = &layout_key::micro;
  const bool divides =
      setup.global_batch % setup.replicas() == 0 &&
      (setup.replica_batch() % setup.micro_batch == 0 || setup.framework.allows_short_micro_batch);
  if (!divides)
    return {{key, fmt::format("of {} on each of {} does not divide the global batch of {}", setup.micro_batch,
                              format_count(setup.replicas(), "replica"), setup.global_batch)}};
  if (setup.virtual_stages > 1 && setup.micro_batches() % setup.pipeline != 0)
    return {{key, fmt::format(
                      "gives {} micro-batches, and an interleaved pipeline needs a multiple of its {} stages",
                      setup.micro_batches(), setup.pipeline)}};
  if (1.0 * setup.sequences_in(0) * setup.sequence / setup.context > max_micro_batch_tokens)
    return {{key, "gives a GPU more than the limit of 8,388,608 tokens at once"}};
  if (1.0 * setup.micro_batches() * std::max(setup.model.layers, setup.chunks()) > max_layer_passes)
    return {{key,
             "gives more than the limit of 4,194,304 micro-batches times layers in a step; note that "
             "batch.global counts sequences, and not tokens"}};
  return std::nullopt;
}

std::optional<Violation> violation_of(const Setup& setup) {
  if (auto violation = violation_of_grid(setup)) return violation;
  if (auto violation = violation_of_stages(setup)) return violation;
  return violation_of_batch(setup);
}

std::vector<int> divisors_of(int number) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor != number / divisor) divisors.push_back(number / divisor);
  }
  std::ranges::sort(divisors);
  return divisors;
}

// Lists the valid layouts that differ from the given one only in the named keys.
class LayoutLister {
 public:
  LayoutLister(Setup given, Names varied) : setup_(std::move(given)), varied_(std::move(varied)) {
    const auto of_gpus = divisors_of(setup_.gpus);
    vary("tensor", setup_.tensor, divisors_of(std::gcd(setup_.gpus, setup_.model.heads)), [&] {
      vary("pipeline", setup_.pipeline, of_gpus, [&] {
        vary("context", setup_.context, divisors_of(std::gcd(setup_.gpus, setup_.sequence)), [&] {
          vary("expert", setup_.expert,
               divisors_of(std::gcd(setup_.gpus, std::max(setup_.model.experts.count, 1))),
               [&] { list_schedules(); });
        });
      });
    });
  }

  std::vector<Layout> layouts;

 private:
  template <class T>
  void vary(std::string_view name, T& value, const std::vector<T>& values, const auto& visit) {
    if (!varied_.contains(name)) return visit();
    for (const T choice : values) {
      value = choice;
      visit();
    }
  }

  void list_schedules() {
    if (violation_of_grid(setup_) || setup_.global_batch % setup_.replicas() != 0) return;
    std::vector<int> chunk_counts((setup_.model.layers + 3) / setup_.pipeline);
    std::iota(chunk_counts.begin(), chunk_counts.end(), 1);
    vary("virtual_stages", setup_.virtual_stages, chunk_counts, [&] {
      if (violation_of_stages(setup_)) return;
      vary("micro", setup_.micro_batch, divisors_of(setup_.replica_batch()), [&] {
        if (!violation_of_batch(setup_)) list_memory_savings();
      });
    });
  }

  // Frameworks do not combine a pipeline with sharded gradients.
  void list_memory_savings() {
    using enum Recompute;
    const auto stages = setup_.stage_gpus() == setup_.tensor && setup_.expert == 1 ? std::vector{0}
                        : setup_.pipeline > 1                                      ? std::vector{0, 1}
                                                                                   : std::vector{0, 1, 2, 3};
    vary("zero", setup_.zero, stages, [&] {
      vary("recompute", setup_.recompute,
           setup_.has_flash_attention ? std::vector{none, full} : std::vector{none, selective, full},
           [&] { layouts.push_back(setup_.layout()); });
    });
  }

  Setup setup_;
  Names varied_;
};

// The keys that differ, as the user would write them, and a distance in which each doubling counts once.
std::pair<double, std::string> difference(const Layout& from, const Layout& to) {
  double distance = 0;
  std::vector<std::string> changes;
  const auto compare = [&](const Declaration& key, int LayoutSizes::*size) {
    if (from.*size == to.*size) return;
    distance += 1 + std::abs(std::log2(1.0 * to.*size / from.*size));
    changes.push_back(fmt::format("{}: {}", key.name, to.*size));
  };
  compare(layout_key::tensor, &Layout::tensor);
  compare(layout_key::pipeline, &Layout::pipeline);
  compare(layout_key::virtual_stages, &Layout::virtual_stages);
  compare(layout_key::context, &Layout::context);
  compare(layout_key::expert, &Layout::expert);
  compare(layout_key::micro, &Layout::micro_batch);
  return {distance, join_words(changes)};
}

// The nearest smaller and larger values of one member with which the layout is valid.
std::vector<std::string> nearest_values(Setup setup, int Setup::*member) {
  constexpr int max_distance = 1 << 14;
  std::vector<std::string> values;
  for (const int given = setup.*member; const int direction : {-1, 1}) {
    for (int distance = 1; distance <= max_distance && given + direction * distance > 0; ++distance) {
      setup.*member = given + direction * distance;
      if (violation_of(setup)) continue;
      values.push_back(std::to_string(setup.*member));
      break;
    }
  }
  return values;
}

std::string nearest_valid(const Setup& setup) {
  constexpr std::size_t max_listed = 3;
  std::vector<std::pair<double, std::string>> changes;
  for (const auto& layout : LayoutLister(setup, {searchable.begin(), searchable.end() - 2}).layouts)
    changes.push_back(difference(setup.layout(), layout));
  std::ranges::sort(changes);
  changes.resize(std::min(changes.size(), max_listed));
  std::vector<std::string> options;
  options.reserve(changes.size() + 2);
  for (const auto& change : changes) options.push_back(change.second);
  for (const auto& [key, member] :
       {std::pair("ranks", &Setup::gpus), {"batch.global", &Setup::global_batch}}) {
    if (const auto values = nearest_values(setup, member); !values.empty())
      options.push_back(fmt::format("{}: {}", key, join_words(values, "or")));
  }
  return options.empty()
             ? ""
             : fmt::format("the nearest valid layouts have\n    {}", fmt::join(options, "\n    "));
}

Names read_searched_keys(const Section& transformer) {
  const Node* given = transformer.find(layout_key::search);
  if (given == nullptr || transformer.is_word(layout_key::search, "none")) return {};
  if (transformer.is_word(layout_key::search, "all")) given = transformer.node().find("framework.searches");
  if (given == nullptr) return {searchable.begin(), searchable.end()};
  Names names;
  for (const Node* item : given->items()) {
    const auto name = lower_case(item->text);
    if (std::ranges::count(searchable, name) == 0)
      throw InputError(item->where, fmt::format("a search cannot vary '{}'", item->text),
                       suggest(name, searchable) + "; or write search: all");
    names.insert(name);
  }
  return names;
}

}  // namespace

std::vector<Layout> read_layout(const Section& transformer, Setup& setup) {
  namespace key = layout_key;
  if (transformer.is_word(key::zero, "fsdp"))
    transformer.refuse(key::zero, "takes a number", "FSDP is zero: 3");
  setup.layout() = {
      {transformer.get(key::tensor), transformer.get(key::pipeline), transformer.get(key::virtual_stages),
       transformer.get(key::context), transformer.get(key::expert), transformer.get(key::micro),
       transformer.get_if_given(key::zero).value_or(0)},
      transformer.choice<Recompute>(key::recompute)};
  setup.wants_sequence_parallel = transformer.get_if_given(key::sequence).value_or(false);
  if (transformer.has(key::stage_layers)) setup.stage_layers = transformer.get_list(key::stage_layers);

  if (const auto searched = read_searched_keys(transformer); !searched.empty()) {
    auto layouts = LayoutLister(setup, searched).layouts;
    const auto replicas = transformer.get_if_given(key::data);
    std::erase_if(layouts, [&](const Layout& layout) {
      return (searched.contains("pipeline") && layout.pipeline > 1 && layout.zero >= 2) ||
             (replicas && setup.gpus / layout.tensor / layout.pipeline / layout.context != *replicas);
    });
    if (!layouts.empty()) return layouts;
    transformer.fail(
        key::search,
        fmt::format(
            "varies {}, and finds no layout that divides the {}, the model and the global batch of {}",
            join_words({searched.begin(), searched.end()}), format_count(setup.gpus, "GPU"),
            setup.global_batch),
        nearest_valid(setup));
  }
  if (const auto violation = violation_of(setup))
    transformer.fail(*violation->key, violation->cause, nearest_valid(setup));
  if (transformer.get_if_given(key::data).value_or(setup.replicas()) != setup.replicas())
    transformer.fail(key::data,
                     fmt::format("differs from the {} that the job's {} hold",
                                 format_count(setup.replicas(), "replica"), format_count(setup.gpus, "GPU")));
  return {};
}

// Where equal chunks need a few more layers than the model has, the embedding and the loss take their
// places, as for the 126 layers of Llama 3 405B in 128 places.
std::vector<int> layers_of_chunks(const Setup& setup) {
  const int chunks = setup.chunks();
  const int total = setup.model.layers;
  if (const auto& given = setup.stage_layers; !given.empty())
    return std::ssize(given) == chunks && std::reduce(given.begin(), given.end()) == total
               ? given
               : std::vector<int>();
  if (setup.framework.stages == Framework::Stages::by_cost) return layers_by_cost(setup);
  const int each = divide_up(total, chunks);
  const int missing = each * chunks - total;
  if (missing > std::min(3, total / 20) || missing > 2 * each) return {};
  std::vector layers(chunks, each);
  layers.front() -= missing / 2;
  layers.back() -= missing - missing / 2;
  return layers;
}

std::string_view name_of(Recompute recompute) {
  return std::array{"none", "selective", "full"}.at(static_cast<std::size_t>(recompute));
}

std::string describe(const Setup& setup) {
  std::string grid;
  for (const auto& [name, size] :
       {std::pair("tensor", setup.tensor), {"context", setup.context}, {"pipeline", setup.pipeline}})
    grid += size > 1 ? fmt::format("{} {} x ", name, size) : "";
  std::vector<std::string> details;
  if (setup.virtual_stages > 1) details.push_back(format_count(setup.virtual_stages, "virtual stage"));
  if (setup.expert > 1) details.push_back(fmt::format("experts over {} GPUs", setup.expert));
  details.push_back(fmt::format("{} micro-batch{} of {}", setup.micro_batches(),
                                setup.micro_batches() == 1 ? "" : "es", setup.sequences_in(0)));
  details.push_back(fmt::format("ZeRO {}", setup.zero));
  details.push_back(
      fmt::format("{} recomputation", setup.recompute == Recompute::none ? "no" : name_of(setup.recompute)));
  return fmt::format("{}data {}, with {}", grid, setup.replicas(), join_words(details));
}

std::vector<Declaration> layout_parameters() {
  using namespace layout_key;
  return {micro, tensor,   pipeline,     virtual_stages, context,   expert,
          data,  sequence, stage_layers, zero,           recompute, search};
}

}  // namespace forerun::workload::transformer
