// Reads a layout, checks that it divides the GPUs, the model and the batch, and lists the layouts that do.
#pragma once

#include "workload/transformer/setup.hpp"

namespace forerun::workload::transformer {

// Reads the layout into `setup`, whose other members must be set. Returns the layouts among which the section
// asks for a search, or nothing. Throws Conflict, with the nearest valid layouts, if no layout is valid.
std::vector<Layout> read_layout(const Section& transformer, Setup& setup);

// The number of layers in each chunk of the model. Chunk i belongs to stage i modulo the pipeline's size.
// Returns nothing if the layers do not divide.
std::vector<int> layers_of_chunks(const Setup& setup);

// For example, "tensor 8 x pipeline 4 x data 2, with 16 micro-batches of 1, ZeRO 1 and no recomputation".
std::string describe(const Setup& setup);
std::string_view name_of(Recompute recompute);

std::vector<Declaration> layout_parameters();

}  // namespace forerun::workload::transformer
