// Reads the config.json of a model on the Hugging Face Hub.
#pragma once

#include <filesystem>

#include "config/node.hpp"

namespace forerun::workload::transformer {

// Returns the keys of `transformer.model`, or a null node unless `path` is a JSON file or a model's folder.
Node from_hugging_face(const std::filesystem::path& path, const Location& named_at);

// Refuses a model if its config.json lacks a value, and the keys that extend the file do not give it either.
void require_complete(Node& model);

}  // namespace forerun::workload::transformer
