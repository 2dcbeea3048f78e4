// Reads the section `transformer`, apart from its layout.
#pragma once

#include "platform/nodes.hpp"
#include "workload/transformer/run.hpp"

namespace forerun::workload::transformer {

// `nodes` is null if the workload is only checked.
Setup read_setup(const Section& transformer, int gpus, const Nodes* nodes);
RunSettings read_run_settings(const Section& transformer, const Setup& setup);
// Returns the facts that do not depend on the layout.
TransformerFacts read_facts(const Section& transformer, const Setup& setup, const RunSettings& settings);
Coverage read_coverage(const Section& transformer);

extern const Schema transformer_schema;

}  // namespace forerun::workload::transformer
