#include "study/run/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/version.hpp"

namespace forerun::study {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr const char* subfolder = "predictions";

// One list of fields serves for both writing and reading.
template <class P, class Visit>
void each_field(P& prediction, const Visit& visit) {
  visit("reason", prediction.reason);
  visit("limit", prediction.limit);
  visit("time_s", prediction.time);
  visit("limited_by", prediction.limited_by);
  visit("cause", prediction.cause);
  visit("ranks", prediction.ranks);
  visit("nodes", prediction.nodes.used);
  visit("machine_nodes", prediction.nodes.available);
  visit("host_memory_bytes", prediction.host_memory);
  visit("gpu_memory_bytes", prediction.gpu_memory);
  visit("warnings", prediction.warnings);
  visit("notes", prediction.notes);
  visit("omissions", prediction.omissions);
}

template <class J, class Visit>
void each_job_field(J& job, const Visit& visit) {
  visit("name", job.name);
  visit("copies", job.copies);
  visit("wait_s", job.wait);
  visit("time_s", job.time);
  visit("alone_s", job.alone);
}

template <class S, class Visit>
void each_insensitive_time_field(S& part, const Visit& visit) {
  visit("reason", part.reason);
  visit("share", part.share);
  visit("rates", part.rates);
  visit("setting", part.setting);
}

template <class T>
constexpr bool is_quantity = requires(T quantity) {
  quantity.value();
};

auto field_writer(Json& json) {
  return [&json]<class T>(std::string_view key, const T& field) {
    if constexpr (is_quantity<T>) {
      json[std::string(key)] = field.value();
    } else {
      json[std::string(key)] = field;
    }
  };
}

auto field_reader(const Json& json) {
  return [&json]<class T>(std::string_view key, T& field) {
    field = T(json.at(std::string(key)).get<std::conditional_t<is_quantity<T>, double, T>>());
  };
}

std::optional<Prediction> read_prediction(const fs::path& folder, const std::string& key) {
  const std::ifstream file(folder / subfolder / (key + ".json"));
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return decode(text.str());
}

// Each key locks its own byte of the one lock file.
bool lock(int file, const std::string& key, short kind) {
  constexpr int digits = 15;
  struct flock range = {.l_type = kind,
                        .l_whence = SEEK_SET,
                        .l_start = std::stoll(key.substr(0, digits), nullptr, 16),
                        .l_len = 1};
  return fcntl(file, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

}  // namespace

Store::Store(const fs::path& folder, std::vector<fs::path> other_folders)
    : folder_(folder), other_folders_(std::move(other_folders)) {
  for (const auto& other : other_folders_) {
    if (std::error_code error_code; !fs::is_directory(other / subfolder, error_code)) {
      throw InputError({}, other.string() + " is not the folder of a sweep");
    }
  }
  make_folder(folder / subfolder);
  locks_ = open((folder / subfolder / "locks").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

Store::~Store() {
  if (locks_ >= 0) close(locks_);
}

std::optional<Prediction> Store::find(const std::string& key) const {
  if (auto local = read_prediction(folder_, key)) return local;
  for (const auto& other : other_folders_) {
    if (auto found = read_prediction(other, key)) {
      keep(key, *found);
      return found;
    }
  }
  return std::nullopt;
}

void Store::keep(const std::string& key, const Prediction& prediction) const {
  write_file(folder_ / subfolder / (key + ".json"), encode(prediction));
}

bool Store::claim(const std::string& key) const {
  return lock(locks_, key, F_WRLCK);
}

void Store::release(const std::string& key) const {
  lock(locks_, key, F_UNLCK);
}

std::string encode(const Prediction& prediction) {
  Json json{{"format", format_version}, {"version", build_version()}, {"status", name_of(prediction.status)}};
  each_field(prediction, field_writer(json));
  for (const auto category : Breakdown::categories)
    field_writer(json["breakdown_s"])(name_of(category), prediction.breakdown[category]);
  if (const auto& interval = prediction.interval)
    json["interval_s"] = {interval->low.value(), interval->high.value()};
  json["calibrated"] = prediction.is_calibrated;
  json["recipes"] = prediction.recipes;
  if (!prediction.layout.empty()) json["layout"] = prediction.layout;
  json["data_figures"] = prediction.data_metrics;
  json["blind_spots"] = Json::array();
  for (const auto& part : prediction.insensitive_times)
    each_insensitive_time_field(part, field_writer(json["blind_spots"].emplace_back()));
  auto& jobs = json["jobs"] = Json::array();
  for (const auto& job : prediction.jobs) each_job_field(job, field_writer(jobs.emplace_back()));
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<Prediction> decode(std::string_view text) {
  try {
    const auto json = Json::parse(text);
    const auto status = status_named(json.at("status").get<std::string>());
    if (json.at("format") != format_version || !status) return std::nullopt;
    Prediction prediction{*status};
    each_field(prediction, field_reader(json));
    for (const auto category : Breakdown::categories)
      field_reader(json.at("breakdown_s"))(name_of(category), prediction.breakdown[category]);
    for (const auto& job : json.at("jobs")) each_job_field(prediction.jobs.emplace_back(), field_reader(job));
    if (const auto ends = json.find("interval_s"); ends != json.end())
      prediction.interval = {Seconds(ends->at(0).get<double>()), Seconds(ends->at(1).get<double>())};
    prediction.is_calibrated = json.at("calibrated");
    prediction.recipes = json.at("recipes").get<std::vector<std::string>>();
    prediction.layout = json.value("layout", "");
    prediction.data_metrics = json.at("data_figures").get<std::map<std::string, double>>();
    for (const auto& part : json.at("blind_spots"))
      each_insensitive_time_field(prediction.insensitive_times.emplace_back(), field_reader(part));
    return prediction;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace forerun::study
